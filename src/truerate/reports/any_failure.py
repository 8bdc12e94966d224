"""The share of traces with any failure mode, in words."""

from collections.abc import Iterator
from dataclasses import dataclass

from truerate.audits import DEFAULT_LABELS, AnyResult, any_results
from truerate.judges import is_redefined
from truerate.labels import Queue
from truerate.project_folder import ProjectFolder
from truerate.reports.audit_descriptions import describe_labels, describe_sample
from truerate.reports.judge_rows import Cell, rate_cell
from truerate.samples import Population
from truerate.steps import Advice, Line, advise, step
from truerate.wording import listed, rate_with_range

ANY_FAILURE = "Traces with any failure"


def current_any_failure(project: ProjectFolder) -> AnyResult | None:
    """The newest audit of production that asked about today's modes and has enough labels."""
    modes = {*project.settings.modes}
    fitting = (
        one
        for one in reversed(any_results(project))
        if {*one.audit.modes} == modes and one.combined.audit.population == Population.PRODUCTION
    )
    return next((one for one in fitting if one.combined.is_headline), None)


@dataclass(frozen=True)
class AnyFailureRow:
    """For the top of the overview and of the report."""

    rate: Cell
    notes: tuple[Line, ...]
    next_step: Advice | None


def any_failure_row(project: ProjectFolder) -> AnyFailureRow | None:
    """None with one failure mode, whose own rate it would be."""
    if len(project.settings.modes) < 2:
        return None
    under_way = next(filter(None, map(step_for_any_audit, any_results(project)[-1:])), None)
    found = current_any_failure(project)
    if found is None or (rate := found.combined.rate) is None:
        draw = step("audit", any=True, labels=DEFAULT_LABELS)
        advice = advise("Only labels can show how far the failure modes overlap.", draw)
        return AnyFailureRow(Cell("Not measured"), (), under_way or advice)
    drawn = f"From the audit of {found.audit.drawn_at:%Y-%m-%d}"
    notes = list(describe_any_failure(project, found))[1:]
    return AnyFailureRow(rate_cell(rate.rate, rate.low, rate.high), (drawn, *notes), under_way)


def describe_any_failure(project: ProjectFolder, result: AnyResult) -> Iterator[Line]:
    whole = result.combined
    if whole.rate:
        rate = rate_with_range(whole.rate.rate, whole.rate.low, whole.rate.high)
        yield f"{ANY_FAILURE}{' so far' if whole.to_label else ''}: {rate}"
        for own in result.by_mode:
            found = own.rate and rate_with_range(own.rate.rate, own.rate.low, own.rate.high)
            yield f"  {own.audit.mode}: {found or 'too few labels'}"
        yield "A trace can fail in several ways, so the modes' rates do not add up to it."
    if newer := [mode for mode in project.settings.modes if mode not in result.audit.modes]:
        yield f"It was drawn before {listed(newer)} was added, and does not count that."
    for own in result.by_mode:
        if is_redefined(project, mode := own.audit.mode, own.audit.fingerprint):
            yield f"The definition of {mode} has been edited since. This is for the earlier one."
    yield describe_sample(whole.audit)
    yield f"Drawn: {whole.audit.drawn:,}, by the flags of {listed(result.audit.judges)}"
    yield from describe_labels(whole)


def step_for_any_audit(result: AnyResult) -> Advice | None:
    if not (left := result.combined.to_label):
        return None
    return advise(
        f"Label the audit's traces ({left:,} to go). One reading covers every failure mode.",
        step("label", queue=Queue.AUDIT),
        step("audit", any=True),
    )
