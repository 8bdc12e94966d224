"""How far reviewers agree with each other: no judge can be shown to do better."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from truerate import sql
from truerate.labels import load_members
from truerate.project_folder import ProjectFolder
from truerate.stats import Kappa, cohens_kappa, design_effect_of
from truerate.validation.agreement import MINIMUM, Judged, both_above, measure_agreement
from truerate.validation.descriptions import two_numbers
from truerate.validation.tables import Agreement
from truerate.values import PassFail
from truerate.wording import counted


@dataclass(frozen=True)
class ReviewerPair:
    first: str
    second: str
    traces: int
    # The second reviewer, scored as a judge would be. None until the first has given both labels.
    agreement: Agreement | None
    kappa: Kappa | None


def reviewer_pairs(project: ProjectFolder, mode: str) -> list[ReviewerPair]:
    """Each two reviewers who labelled the same traces, those who share most first."""
    rows = project.store.tuples(sql.query("reviewer_pairs"), mode=mode)
    group_of = load_members(project, mode).group_of if rows else {}
    pairs = []
    for (first, second), shared in groupby(rows, key=lambda row: row[:2]):
        judged = [Judged(PassFail(a), PassFail(b), group_of[one]) for *_, one, a, b in shared]
        has_both = len({one.label for one in judged}) == len(PassFail)
        agreement = measure_agreement(judged) if has_both else None
        pairs.append(ReviewerPair(first, second, len(judged), agreement, kappa_of(judged)))
    return sorted(pairs, key=lambda pair: -pair.traces)


def kappa_of(judged: Sequence[Judged]) -> Kappa | None:
    fail, good = PassFail.FAIL, PassFail.PASS
    cells = Counter((one.label, one.verdict) for one in judged)
    return cohens_kappa(
        both_fail=cells[fail, fail],
        first_only=cells[fail, good],
        second_only=cells[good, fail],
        both_pass=cells[good, good],
        # Kappa rests on how often they differ and on how many fail, and either can bunch.
        design_effect=max(
            design_effect_of((one.group, one.label != one.verdict) for one in judged),
            design_effect_of((one.group, one.label == one.verdict == fail) for one in judged),
        ),
    )


def describe_reviewers(pair: ReviewerPair) -> Iterator[str]:
    shared = counted(pair.traces, "trace")
    yield f"Reviewer {pair.second} against reviewer {pair.first}, on {shared}"
    if pair.agreement is None:
        yield f"  {pair.first} gave only one kind of label on them, so there are no two numbers."
        return
    yield from (f"  {line}" for line in two_numbers(pair.agreement))
    if kappa := pair.kappa:
        yield f"  Kappa: {kappa.value:.2f} (95% range {kappa.low:.2f} to {kappa.high:.2f})"
    advice = "" if both_above(pair.agreement, MINIMUM) else " Sharpen the definition first."
    yield f"  This is the ceiling for any judge.{advice}"
