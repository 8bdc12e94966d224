"""What a comparison's own audit shows, from however many of its labels have been given."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from truerate.audits import DRAWS, drawn_labels, reached_so_far
from truerate.estimates.differences.own_labels import Reached, failing
from truerate.estimates.differences.question import Sides
from truerate.estimates.differences.side_traces import (
    IN_DOUBT,
    NEARLY_ALL,
    Pairs,
    SideTrace,
    group_size,
    labelled_share,
    pairs_of,
)
from truerate.estimates.differences.tables import DIFFERENCE_AUDITS, DifferenceAudit
from truerate.project_folder import ProjectFolder
from truerate.stats import Failing, Pair, PairedRates, PairStratum, paired_rates


@dataclass(frozen=True)
class Progress:
    drawn: int = 0
    to_label: int = 0
    # Labels that were given once their trace's verdict had been shown.
    not_blind: int = 0
    # For each side, with the stratum of each.
    reached: tuple[dict[Reached, int], dict[Reached, int]] = ({}, {})
    pair_strata: tuple[int, ...] = ()

    def labels_of(self, side: int) -> int:
        return sum(one.label != IN_DOUBT for one in self.reached[side])

    @property
    def labelled(self) -> int:
        return self.labels_of(0) + self.labels_of(1)

    @property
    def skipped(self) -> int:
        return sum(map(len, self.reached)) - self.labelled


def audits_of(project: ProjectFolder, sides: Sides) -> list[DifferenceAudit]:
    """Smallest first. Asking with the sides exchanged finds the same ones."""
    stored = project.store.find(DIFFERENCE_AUDITS, "asked")
    return [one for one in stored if {*one.side_keys} == {*sides.keys}]


def as_audited(project: ProjectFolder, sides: Sides) -> Sides:
    """With the very samples and verdicts that their audit was drawn from, if they have one."""
    if not (audits := audits_of(project, sides)):
        return sides
    then = Sides.model_validate_json(audits[-1].body)
    return sides.with_samples([then.samples[then.keys.index(key)] for key in sides.keys])


def progress_of(project: ProjectFolder, sides: Sides) -> Progress:
    """A larger audit holds a smaller one's draws, and takes over once it counts more labels."""
    found = [_progress(project, sides, one) for one in audits_of(project, sides)]
    if not found:
        return Progress()
    best, largest = max(reversed(found), key=lambda one: one.labelled), found[-1]
    return Progress(largest.drawn, largest.to_label, best.not_blind, best.reached, best.pair_strata)


def _progress(project: ProjectFolder, sides: Sides, audit: DifferenceAudit) -> Progress:
    then = Sides.model_validate_json(audit.body)
    labels = drawn_labels(project, project.judge(then.question.judge).mode, list(audit.audit_ids))
    query = "SELECT audit_id, sample_id FROM {stored.audits} WHERE difference_id = $id"
    sample_of = dict(project.store.tuples(query, id=then.difference_id))
    queue = sorted(
        (
            (draw, label, sides.keys.index(audit.side_keys[side]))
            for audit_id, side in zip(audit.audit_ids, audit.audit_sides, strict=True)
            for draw, label in zip(
                project.store.find(DRAWS, "position", audit_id=audit_id),
                labels[audit_id],
                strict=True,
            )
        ),
        key=lambda row: row[0].position,
    )
    waiting = {label.trace_id for _, label, _ in queue if not label.reached}
    counted = len(reached_so_far([label for _, label, _ in queue]))
    reached: tuple[dict[Reached, int], dict[Reached, int]] = ({}, {})
    for draw, label, side in queue[:counted]:
        one = Reached(sample_of[draw.audit_id], draw.sample_trace_id, draw.chance, failing(label))
        reached[side][one] = draw.stratum
    return Progress(
        len(queue),
        len(waiting),
        sum(label.verdict_seen for _, label, _ in queue[:counted]),
        reached,
        audit.pair_strata,
    )


def rates_of_labelled_pairs(traces: Sequence[Sequence[SideTrace]]) -> PairedRates | None:
    """Where nearly every trace has a label. Each input counts once, by the mean of its traces."""
    if min(map(labelled_share, traces)) < NEARLY_ALL:
        return None
    labels: dict[tuple[int, str | None], list[Failing]] = defaultdict(list)
    for at, side in enumerate(traces):
        for one in side:
            labels[at, one.pair].append(one.label or IN_DOUBT)
    pairs = pairs_of(traces)
    groups = _groups(pairs)

    def mean(at: int, key: str) -> Failing:
        return Failing(*map(fmean, zip(*labels[at, key], strict=True)))

    every = [Pair(mean(0, key), mean(1, key), groups[key]) for key in pairs]
    return _rates([PairStratum(len(every), every)], groups)


def rates_of_drawn_pairs(
    traces: Sequence[Sequence[SideTrace]], progress: Progress
) -> PairedRates | None:
    """A pair counts once both of its traces have been reached."""
    pairs, reached = (
        pairs_of(traces),
        [
            {one.trace_id: (one.label, stratum) for one, stratum in side.items()}
            for side in progress.reached
        ],
    )
    groups, unjudged = _groups(pairs), []
    strata: list[list[Pair]] = [[] for _ in progress.pair_strata]
    for key, pair in pairs.items():
        found = [side.get(one.trace_id) for side, one in zip(reached, pair, strict=True)]
        if any(one.judged and not drawn for one, drawn in zip(pair, found, strict=True)):
            continue
        first, second = (
            drawn[0] if drawn else one.label or IN_DOUBT
            for one, drawn in zip(pair, found, strict=True)
        )
        if drawn := found[0] or found[1]:
            strata[drawn[1]].append(Pair(first, second, groups[key]))
        elif not any(one.in_run for one in pair):
            unjudged.append(Pair(first, second, groups[key]))
    if not any(strata):
        return None
    drawn_strata = map(PairStratum, progress.pair_strata, strata)
    return _rates([*drawn_strata, PairStratum(len(unjudged), unjudged)], groups)


def _groups(pairs: Pairs) -> dict[str, str]:
    """By the side whose groups are the larger."""
    by_side = [{key: pair[at].group for key, pair in pairs.items()} for at in (0, 1)]
    return min(by_side, key=lambda groups: len(set(groups.values())))


def _rates(strata: Sequence[PairStratum], groups: dict[str, str]) -> PairedRates | None:
    if not groups:
        return None
    return paired_rates(strata, group_size((group, key) for key, group in groups.items()))
