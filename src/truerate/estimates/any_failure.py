"""How often anything fails: which judges sort the traces, and what estimates alone can say."""

from collections.abc import Sequence
from dataclasses import replace

from truerate.audits import AnyResult, any_results
from truerate.audits.any_mode.results import any_fails
from truerate.errors import BadInput, Refused
from truerate.estimates.part_rates import rates_from_one_audit
from truerate.estimates.records import final_test_for_estimate
from truerate.estimates.slices import Slice, as_slices
from truerate.estimates.tables import Estimate
from truerate.judges import current_version, find_run
from truerate.project_folder import ProjectFolder
from truerate.samples import SAMPLES, Slicing, judged_rows, require_fields
from truerate.stats import any_bounds
from truerate.steps import step
from truerate.validation import State, validation_of


def judge_of_each_mode(project: ProjectFolder) -> list[str]:
    """Of several, the first that is validated, or else the first that has a current test."""

    def unfitness(judge: str) -> tuple[bool, bool]:
        known = validation_of(project, judge, current_version(project, judge))
        return known.state != State.VALIDATED, known.current_test is None

    chosen = []
    for mode in project.settings.modes:
        own = [name for name, judge in project.settings.judges.items() if judge.mode == mode]
        if not own:
            raise BadInput(
                f"--any needs a judge for every failure mode, and {mode} has none.",
                step("init", mode=mode, model="MODEL"),
            )
        chosen.append(min(own, key=unfitness) if own[1:] else own[0])
    return chosen


def judges_tested_for_any(project: ProjectFolder) -> list[str]:
    """It refuses before any of them is paid for."""
    judges = judge_of_each_mode(project)
    for judge in judges:
        try:
            final_test_for_estimate(project, judge, current_version(project, judge))
        except Refused as stop:
            audit = step("audit", any=True, traces="FILE").to("measure it with no test")
            raise Refused(stop.code, stop.message, *stop.steps, audit) from None
    return judges


def audit_of_the_same_traces(
    project: ProjectFolder, estimates: Sequence[Estimate]
) -> AnyResult | None:
    samples, modes = {one.sample_id for one in estimates}, {one.mode for one in estimates}
    fitting = (
        one
        for one in any_results(project)
        if one.audit.sample_id in samples and {*one.audit.modes} == modes
    )
    ready = (one for one in fitting if one.combined.is_headline)
    return max(ready, key=lambda one: one.combined.labelled, default=None)


def slices_of_any(
    project: ProjectFolder, result: AnyResult, by: tuple[str, ...]
) -> tuple[Slice, ...]:
    """As if one judge had flagged what any did. One that never saw a trace gave it no verdict."""
    (sample,) = project.store.find(SAMPLES, sample_id=result.audit.sample_id)
    require_fields(project, [sample.sample_id], by)
    runs = filter(None, (find_run(project, one.audit.run_id) for one in result.by_mode))
    each = [judged_rows(project, [(sample, run)], by) for run in runs]
    rows = [
        same[0]._replace(sealed=False, verdict=any_fails(row.verdict for row in same))
        for same in zip(*(one.rows for one in each), strict=True)
    ]
    slicing = Slicing.of(project, by, (row.trace for row in rows))
    parts = rates_from_one_audit(result.combined, replace(each[0], rows=rows), slicing)
    return as_slices(by, slicing.keys, slicing.folded, parts)


def bounds_from(estimates: Sequence[Estimate]) -> tuple[float, float]:
    """A mode whose rate is not known could have any."""
    return any_bounds(
        [(0, 0, 1) if e.contradiction else (e.rate, e.low, e.high) for e in estimates]
    )
