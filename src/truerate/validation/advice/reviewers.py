"""How far reviewers agree with each other."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from truerate import sql
from truerate.labels import load_members
from truerate.project_folder import ProjectFolder
from truerate.stats import Kappa, cohens_kappa, design_effect_of, krippendorffs_alpha
from truerate.validation.agreement import Judged, measure_agreement
from truerate.validation.descriptions import two_numbers
from truerate.validation.tables import Agreement
from truerate.values import PassFail
from truerate.wording import counted

# Two reviewers reach this when each gives 80% of the other's labels, half of which are fail.
LOW_ALPHA = 0.6


@dataclass(frozen=True)
class ReviewerPair:
    first: str
    second: str
    traces: int
    # The second reviewer, scored as a judge would be. None until the first has given both labels.
    agreement: Agreement | None
    kappa: Kappa | None


@dataclass(frozen=True)
class AllReviewers:
    """Over the traces that two or more of them labelled."""

    reviewers: int
    traces: int
    unanimous: int
    seen_by_all: int
    # Krippendorff's. None when every label is the same.
    alpha: Kappa | None


def all_reviewers(project: ProjectFolder, mode: str) -> AllReviewers | None:
    said: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for first, second, trace_id, a, b in project.store.tuples(
        sql.query("reviewer_pairs"), mode=mode
    ):
        said[trace_id] |= {first: a, second: b}
    if not said:
        return None
    group_of = load_members(project, mode).group_of
    votes = {trace_id: Counter(said[trace_id].values()) for trace_id in sorted(said)}
    reviewers = len({name for labels in said.values() for name in labels})
    return AllReviewers(
        reviewers,
        len(said),
        unanimous=sum(len(one) == 1 for one in votes.values()),
        seen_by_all=sum(one.total() == reviewers for one in votes.values()),
        alpha=krippendorffs_alpha(
            (group_of[trace_id], one[PassFail.FAIL], one[PassFail.PASS])
            for trace_id, one in votes.items()
        ),
    )


def describe_all_reviewers(found: AllReviewers) -> Iterator[str]:
    traces = counted(found.traces, "trace")
    yield f"All {found.reviewers:,} reviewers, on {traces} with two labels or more"
    yield f"  Unanimous on {found.unanimous:,}"
    if (alpha := found.alpha) is None:
        yield "  Every label is the same, so there is no figure for agreement beyond chance."
        return
    yield f"  Agreement beyond chance (Krippendorff's alpha): {_with_range(alpha)}"
    if alpha.high < LOW_ALPHA:
        yield f"  That is under {LOW_ALPHA}. Sharpen the definition first."
    elif alpha.value < LOW_ALPHA:
        yield (
            f"  That may be under {LOW_ALPHA}. Read the traces on which they differ, to see "
            "whether the definition needs sharpening."
        )
    yield "  A judge is scored against their majority, so it can beat one reviewer against another."
    # A team that shares out its traces has none that everyone read, and nobody called in for ties.
    if 0 < found.seen_by_all < found.traces:
        yield (
            f"  Everyone labelled only {found.seen_by_all:,} of them. A reviewer who was asked "
            "mainly where others differed looks poor in a pair."
        )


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
        yield f"  Kappa: {_with_range(kappa)}"


def _with_range(found: Kappa) -> str:
    return f"{found.value:.2f} (95% range {found.low:.2f} to {found.high:.2f})"
