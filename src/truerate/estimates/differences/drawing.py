"""Drawing the audit that settles a comparison. It says nothing of any other traffic."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from truerate.audits import AUDITS, check_budget, new_audit, store_audit
from truerate.errors import Refused
from truerate.estimates.differences.audit_results import audits_of
from truerate.estimates.differences.question import Sides
from truerate.estimates.differences.side_traces import (
    Pairs,
    SideTrace,
    labelled_share,
    pairs_of,
    traces_of_sides,
)
from truerate.estimates.differences.tables import DIFFERENCE_AUDITS, DifferenceAudit
from truerate.judges import find_run
from truerate.project_folder import ProjectFolder
from truerate.samples import SAMPLES, Population
from truerate.stats import draw_by_weight, plan_pairs, plan_sides
from truerate.values import PassFail, digest, now
from truerate.watching import watcher


class _Pick(NamedTuple):
    side: int
    trace: SideTrace
    stratum: int
    chance: float


def draw_difference_audit(project: ProjectFolder, sides: Sides, labels: int) -> None:
    check_budget(labels)
    with project.store.lock():
        traces = traces_of_sides(project, sides)
        if any(one.asked >= labels for one in audits_of(project, sides)):
            watcher().note(
                "Nothing new was drawn: this comparison has its audit. Ask for more labels to "
                "narrow it."
            )
        elif all(labelled_share(side) == 1 for side in traces):
            watcher().note("Nothing was drawn: every trace of both sides has a label.")
        elif sides.question.pair_on:
            _store(project, sides, labels, *_draw_pairs(pairs_of(traces), labels))
        else:
            _store(project, sides, labels, [[one] for one in _draw_apart(traces, labels)], ())


def _can_be_drawn(trace: SideTrace) -> bool:
    return trace.judged and not trace.forgotten and trace.weight > 0


def _is_suspect(trace: SideTrace) -> bool:
    """A trace that no judge read is sorted by its label."""
    if trace.judged:
        return trace.verdict != PassFail.PASS
    return trace.label is None or trace.label.most > 0


def _draw_apart(traces: Sequence[Sequence[SideTrace]], labels: int) -> Iterator[_Pick]:
    cells = {
        at: [[t for t in side if _can_be_drawn(t) and _is_suspect(t) == said] for said in (0, 1)]
        for at, side in enumerate(traces)
        if labelled_share(side) < 1 and any(map(_can_be_drawn, side))
    }
    weights = [[[one.weight for one in cell] for cell in side] for side in cells.values()]
    for (at, side), counts in zip(cells.items(), plan_sides(weights, labels), strict=True):
        for stratum, (cell, count) in enumerate(zip(side, counts, strict=True)):
            for place, chance in draw_by_weight([one.weight for one in cell], count).items():
                yield _Pick(at, cell[place], stratum, chance)


def _draw_pairs(pairs: Pairs, labels: int) -> tuple[list[list[_Pick]], tuple[int, ...]]:
    strata: list[list[tuple[SideTrace, SideTrace]]] = [[], [], [], []]
    for pair in pairs.values():
        if any(map(_can_be_drawn, pair)):
            strata[2 * _is_suspect(pair[0]) + _is_suspect(pair[1])].append(pair)
    sizes = tuple(map(len, strata))

    def drawn(count: int) -> list[list[_Pick]]:
        return [
            [
                _Pick(at, t, stratum, taken / sizes[stratum])
                for at, t in enumerate(pair)
                if _can_be_drawn(t)
            ]
            for stratum, taken in enumerate(plan_pairs(sizes, count))
            for pair in strata[stratum][:taken]
        ]

    if not any(sizes):
        return [], sizes
    # A pair costs one label where its other trace has one already and was never judged.
    cost = sum(sum(map(_can_be_drawn, pair)) for stratum in strata for pair in stratum) / sum(sizes)
    count = int(labels / cost)
    while sum(map(len, units := drawn(count))) > labels:
        count -= 1
    return units, sizes


def _store(
    project: ProjectFolder,
    sides: Sides,
    labels: int,
    units: list[list[_Pick]],
    pair_strata: tuple[int, ...],
) -> None:
    """The queue mixes the sides and keeps each pair together, so a reviewer may stop anywhere."""
    if not units:
        raise Refused(
            "no_traces",
            "Every trace of these sides that has no label was forgotten, sealed for a test "
            "or never judged, so none can be drawn.",
            sides.asked_again(labels),
        )

    def turn(pick: _Pick) -> str:
        return digest(project.seed, "audit order", pick.trace.sample_id, pick.trace.trace_id)

    ordered = sorted(
        (pick for unit in units for pick in unit),
        key=lambda pick: (digest(project.seed, pick.trace.pair or turn(pick)), turn(pick)),
    )
    parts: dict[tuple[int, str], dict[int, _Pick]] = defaultdict(dict)
    for position, pick in enumerate(ordered, 1):
        parts[pick.side, pick.trace.sample_id][position] = pick
    ids = tuple(digest("audit", sides.difference_id, labels, *part) for part in parts)
    # Those that an interrupted draw stored.
    begun = {
        one.audit_id: one.drawn_at for one in project.store.find(AUDITS) if one.audit_id in ids
    }
    drawn_at = min(begun.values(), default=now())
    for audit_id, ((side, sample_id), picks) in zip(ids, parts.items(), strict=True):
        if audit_id in begun:
            continue
        (run_id,) = (one.run_id for one in sides.samples[side] if one.sample_id == sample_id)
        (sample,), run = (
            project.store.find(SAMPLES, sample_id=sample_id),
            find_run(project, run_id or ""),
        )
        assert run is not None, "only judged traces are drawn"
        part = new_audit(
            project, sides.question.judge, sample, run, audit_id=audit_id, drawn=len(picks),
            difference_id=sides.difference_id, signals=(), stratum_verdicts=(), stratum_sizes=(),
        )  # fmt: skip
        store_audit(
            project,
            part.model_copy(update={"population": Population.PART, "drawn_at": drawn_at}),
            {pick.trace.trace_id: (pick.stratum, pick.chance) for pick in picks.values()},
            {pick.trace.trace_id: position for position, pick in picks.items()},
        )
    audit = DifferenceAudit(
        side_keys=tuple(sides.keys),
        asked=labels,
        audit_ids=ids,
        audit_sides=tuple(side for side, _ in parts),
        pair_strata=pair_strata,
        body=sides.model_dump_json(),
        drawn_at=drawn_at,
    )
    project.store.append(DIFFERENCE_AUDITS, [audit])
