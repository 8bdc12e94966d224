"""Any number of judge versions in one table, on the tuning traces that all have judged."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from truerate.judges import stored_version
from truerate.project_folder import ProjectFolder
from truerate.stats import Share, p_against_best
from truerate.validation.advice.comparisons import (
    CHANCE,
    ComparedRun,
    Entrant,
    compared_run,
    describe_p,
    shared_traces,
)
from truerate.validation.agreement import MINIMUM, TARGET, both_above
from truerate.validation.tables import Agreement
from truerate.wording import AGREES, CATCHES, counted, percent, span

HOW_RANKED = (
    "The best has the highest mean of the two numbers, and p allows for how many were "
    "compared. Being picked flatters it, so quote its final test."
)


@dataclass(frozen=True)
class RankedRun(ComparedRun):
    # That it is as good as the best, allowing for how many were compared. None for the best.
    p: float | None

    @property
    def worse(self) -> bool:
        return self.p is not None and self.p < CHANCE

    @property
    def against_the_best(self) -> str:
        if self.p is None:
            return "the best"
        return f"{'worse, beyond' if self.worse else 'within'} chance ({describe_p(self.p)})"


@dataclass(frozen=True)
class Ranking:
    # By the mean of the two numbers, best first.
    judges: tuple[RankedRun, ...]
    traces: int
    notes: tuple[str, ...]


def rank(project: ProjectFolder, entrants: Sequence[Entrant]) -> Ranking:
    members, shared, verdicts = shared_traces(project, entrants)
    decided = [one for one in shared if one.blind_label]
    classes = Counter(one.blind_label for one in decided)
    # Each group's part of each judge's mean of the two numbers.
    parts = {members.group_of[one.trace_id]: [0.0] * len(entrants) for one in decided}
    for place, own in enumerate(verdicts):
        for one in decided:
            if own[one.trace_id].verdict == one.blind_label:
                parts[members.group_of[one.trace_id]][place] += 0.5 / classes[one.blind_label]
    runs = [
        compared_run(project, entrant, shared, members, own)
        for entrant, own in zip(entrants, verdicts, strict=True)
    ]
    order = sorted(range(len(runs)), key=lambda place: _standing(runs[place].agreement))
    p = p_against_best([parts[group] for group in sorted(parts)], order[0])
    ranked = (RankedRun(**vars(runs[at]), p=None if at == order[0] else p[at]) for at in order)

    versions = (stored_version(project, one.run.fingerprint) for one in entrants)
    caveats = Counter(caveat for version in versions for caveat in version.caveats)
    notes = [f"For {count} of the {len(entrants)}: {caveat}" for caveat, count in caveats.items()]
    judged = [len(own.keys() & members.by_id.keys()) for own in verdicts]
    if min(judged) < max(judged):
        notes.append(
            f"{entrants[judged.index(min(judged))].name} judged fewer traces than others. To "
            "compare on them all, tune it again."
        )
    return Ranking(tuple(ranked), len(shared), tuple(notes))


def describe_ranking(found: Ranking) -> Iterator[str]:
    best = found.judges[0].agreement
    yield (
        f"{counted(len(found.judges), 'judge')} on the same {counted(found.traces, 'tuning trace')}"
        f" ({best.failures:,} fail, {best.good:,} pass), with 95% ranges"
    )
    head = (
        "Judge",
        CATCHES,
        AGREES,
        "Both above",
        "No verdict",
        "Cost of 1,000",
        "Against the best",
    )
    rows = [head, *map(_row, found.judges)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()
    yield HOW_RANKED
    yield from found.notes


def _standing(found: Agreement) -> tuple[int, float]:
    """Lowest for the best. The mean is in whole numbers, so that equal means tie."""
    mean = found.caught * found.good + found.agreed * found.failures
    return -mean, -min(found.catches_rate, found.agrees_rate)


def _row(run: RankedRun) -> tuple[str, ...]:
    found, cost = run.agreement, run.cost_per_thousand
    bar = next((f"{float(bar):.0%}" for bar in (TARGET, MINIMUM) if both_above(found, bar)), "-")
    shares = map(_share, (found.catches, found.agrees))
    price = "not known" if cost is None else f"${cost:,.3f}"
    return run.name, *shares, bar, f"{found.no_verdict:,}", price, run.against_the_best


def _share(share: Share) -> str:
    return f"{percent(share.rate)} ({span(share.low, share.high)})"
