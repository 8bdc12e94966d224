"""Drawing traces that people read once, for every failure mode."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from truerate import sql
from truerate.audits.any_mode.tables import ANY_AUDITS, AnyAudit
from truerate.audits.drawing import SIDES, check_budget, new_audit, store_audit
from truerate.audits.tables import Said
from truerate.errors import Refused
from truerate.judges import Run
from truerate.project_folder import ProjectFolder
from truerate.samples import Sample
from truerate.stats import Risk, VerdictClass, design_any, verdict_risks
from truerate.steps import step
from truerate.values import PassFail, digest, now
from truerate.watching import watcher

# In the order of `design_any`'s strata. All the later ones are flagged.
_SAID = (Said.PASSED, Said.NO_VERDICT)
# The stratum of traces that no judge saw. They are sealed or forgotten, so none is asked about.
_UNSEEN = -1


class _Verdicts(NamedTuple):
    run: Run
    # A trace that is sealed for this judge's test, or forgotten, has none.
    of_trace: dict[str, VerdictClass]
    risks: tuple[Risk, Risk]


def draw_any_audit(
    project: ProjectFolder, sample: Sample, runs: Sequence[Run], labels: int
) -> AnyAudit:
    """`runs` has one for each failure mode. Drawing again gives the same audit."""
    check_budget(labels)
    if unread := [run.mode for run in runs if not run.traces]:
        raise Refused(
            "sample_sealed",
            f"Every trace of this sample is forgotten, or sealed for the test of {unread[0]}.",
            step("audit", any=True, traces="OTHER_FILE"),
        )
    store, labels = project.store, min(labels, sample.size + sample.left_out)
    audit_id = digest("any audit", [run.run_id for run in runs], labels)
    with store.lock():
        if stored := store.find(ANY_AUDITS, audit_id=audit_id):
            watcher().note(
                "Nothing new was drawn: this sample has had this audit since "
                f"{stored[0].drawn_at:%Y-%m-%d}. Ask for more labels, or audit other traffic."
            )
            return stored[0]
        judges = [_verdicts(project, sample, run) for run in runs]
        stratum_of, drawn = _draw(project, sample, judges, labels)
        drawn.sort(key=lambda one: digest(project.seed, "audit order", sample.sample_id, one))
        sizes = dict(sorted(Counter(stratum_of.values()).items()))
        counts = Counter(stratum_of[one] for one in drawn)
        chances = {one: counts[stratum_of[one]] / sizes[stratum_of[one]] for one in drawn}
        own_ids = tuple(digest("audit", audit_id, run.run_id) for run in runs)
        for own_id, judge in zip(own_ids, judges, strict=True):
            _store_own_audit(project, own_id, sample, judge, stratum_of, chances)
        audit = AnyAudit(
            audit_id=audit_id,
            sample_id=sample.sample_id,
            modes=tuple(run.mode for run in runs),
            judges=tuple(run.judge for run in runs),
            audit_ids=own_ids,
            stratum_verdicts=tuple(map(_said, sizes)),
            stratum_sizes=tuple(sizes.values()),
            sample_trace_ids=tuple(drawn),
            strata=tuple(list(sizes).index(stratum_of[one]) for one in drawn),
            drawn_at=now(),
        )
        store.append(ANY_AUDITS, [audit])
    return audit


def _verdicts(project: ProjectFolder, sample: Sample, run: Run) -> _Verdicts:
    rows = project.store.tuples(
        sql.query("audit_frame"),
        seed=str(project.seed),
        sample_id=sample.sample_id,
        **run.model_dump(include={"mode", "run_id", "fingerprint"}),
    )
    known = Counter((row[-1], row[1] == PassFail.FAIL) for row in rows if row[-1])
    caught, agreed = known[PassFail.FAIL, True], known[PassFail.PASS, False]
    risks = verdict_risks(
        caught,
        caught + known[PassFail.FAIL, False],
        agreed,
        agreed + known[PassFail.PASS, True],
        (run.flagged + 0.5) / (run.traces + 1),
    )
    return _Verdicts(run, {row[0]: SIDES[row[1]] for row in rows if not row[-1]}, risks)


def _draw(
    project: ProjectFolder, sample: Sample, judges: Sequence[_Verdicts], labels: int
) -> tuple[dict[str, int], list[str]]:
    """Each sampled trace's stratum, and the drawn ones. All that no judge saw count as drawn."""
    rows = project.store.tuples(
        sql.query("sample_in_audit_order"), seed=str(project.seed), sample_id=sample.sample_id
    )
    seen = [one for (one,) in rows if any(one in judge.of_trace for judge in judges)]
    sides = [[j.of_trace.get(one, VerdictClass.NO_VERDICT) for j in judges] for one in seen]
    design = design_any(
        np.array(sides, np.int64).reshape(len(seen), len(judges)),
        [judge.risks for judge in judges],
        labels,
    )
    stratum_of = dict.fromkeys((one for (one,) in rows), _UNSEEN)
    stratum_of.update(zip(seen, design.stratum_of.tolist(), strict=True))
    # The rows are in random order, so the first traces of a stratum are a random draw of it.
    drawn = [
        seen[place]
        for stratum, count in enumerate(design.labels)
        for place in np.flatnonzero(design.stratum_of == stratum)[:count]
    ]
    return stratum_of, drawn + [one for one, stratum in stratum_of.items() if stratum == _UNSEEN]


def _store_own_audit(
    project: ProjectFolder,
    audit_id: str,
    sample: Sample,
    judge: _Verdicts,
    stratum_of: Mapping[str, int],
    chances: Mapping[str, float],
) -> None:
    """A random draw of a stratum is also a random draw of each verdict within it."""
    cell_of = {one: (side, stratum_of[one]) for one, side in judge.of_trace.items()}
    sizes = dict(sorted(Counter(cell_of.values()).items()))
    numbers = {cell: number for number, cell in enumerate(sizes)}
    draws = {one: (numbers[cell_of[one]], chances[one]) for one in chances if one in cell_of}
    audit = new_audit(
        project,
        judge.run.judge,
        sample,
        judge.run,
        audit_id=audit_id,
        drawn=len(draws),
        signals=(),
        stratum_verdicts=tuple(Said[side.name] for side, _ in sizes),
        stratum_sizes=tuple(sizes.values()),
    )
    store_audit(project, audit, draws)


def _said(stratum: int) -> Said:
    if stratum == _UNSEEN:
        return Said.NO_VERDICT
    return _SAID[stratum] if stratum < len(_SAID) else Said.FLAGGED
