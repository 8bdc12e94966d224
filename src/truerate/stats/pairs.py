"""The difference between two systems on the same inputs, from pairs drawn within strata."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from truerate.stats.audited import audited_rate
from truerate.stats.counts import clip
from truerate.stats.difference import Difference
from truerate.stats.search import last_true
from truerate.stats.shares import likeness
from truerate.stats.sides import SideRate, share_labels, student, verdict_variances
from truerate.stats.strata import POWER, Stratum

# Whether the judge flagged the first and the second trace of a pair.
PAIR_VERDICTS = ((False, False), (False, True), (True, False), (True, True))
# How far the labels of a pair are expected to go together where its verdicts do.
_ALIKE = 0.5


class Failing(NamedTuple):
    """The share of one side's traces of an input that fail: the least, a best guess, the most."""

    least: float
    guess: float
    most: float


class Pair(NamedTuple):
    first: Failing
    second: Failing
    group: Hashable

    @property
    def sides(self) -> tuple[Failing, Failing]:
        return self.first, self.second


class PairStratum(NamedTuple):
    size: float
    reached: Sequence[Pair]


class PairedRates(NamedTuple):
    first: SideRate
    second: SideRate
    difference: Difference


def plan_pairs(sizes: Sequence[int], budget: int) -> list[int]:
    """How many pairs to label in each stratum of `PAIR_VERDICTS`.

    >>> plan_pairs([800, 80, 20, 100], 50)
    [29, 9, 2, 10]
    """
    total = sum(sizes)
    first, second = (verdict_variances((sizes[at] + sizes[3]) / total) for at in (2, 1))
    variances = [(first[a] + second[b]) * (1 - _ALIKE * (a == b)) for a, b in PAIR_VERDICTS]
    claims = [size * variance**0.5 for size, variance in zip(sizes, variances, strict=True)]
    return share_labels(sizes, claims, budget)


def paired_rates(strata: Sequence[PairStratum], group_size: float = 1.0) -> PairedRates:
    """Each side's rate and their difference, for the traffic that the inputs came from.

    The ranges cover a stratum with no reached pair both ways. Some stratum must have one.

    >>> good, bad = Failing(0, 0, 0), Failing(1, 1, 1)
    >>> pairs = [(good, good)] * 60 + [(bad, bad)] * 30 + [(good, bad)] * 10
    >>> every = PairStratum(100, [Pair(*pair, at) for at, pair in enumerate(pairs)])
    >>> [round(value, 3) for value in vars(paired_rates([every]).difference).values()]
    [0.1, 0.052, 0.172]
    """
    strata = [stratum for stratum in strata if stratum.size]
    pairs = [pair for stratum in strata for pair in stratum.reached]

    def effect(*kinds: list[bool]) -> float:
        groups = [pair.group for pair in pairs]
        alike = max(likeness(zip(groups, hits, strict=True)) for hits in kinds)
        return 1 + alike * (group_size - 1)

    first, second = (
        _side_rate(strata, side, effect([pair.sides[side].guess > 0 for pair in pairs]))
        for side in (0, 1)
    )
    changes = [pair.second.guess - pair.first.guess for pair in pairs]
    crowding = max(
        effect([one > 0 for one in changes], [one < 0 for one in changes]),
        _spread_between_groups(changes, [pair.group for pair in pairs], group_size),
    )
    change = second.rate - first.rate
    swapped = [
        PairStratum(size, [Pair(b, a, group) for a, b, group in reached])
        for size, reached in strata
    ]
    z = student(len({pair.group for pair in pairs}))
    low, high = -_highest(swapped, crowding, z), _highest(strata, crowding, z)
    return PairedRates(first, second, Difference(change, min(low, change), max(high, change)))


def _spread_between_groups(
    changes: Sequence[float], groups: Sequence[Hashable], group_size: float
) -> float:
    """The design effect of the differences themselves. Groups that favour one side, beside groups
    that favour the other, raise it further than either kind shows alone."""
    mean = sum(changes) / len(changes)
    members = defaultdict(list)
    for change, group in zip(changes, groups, strict=True):
        members[group].append(change - mean)
    squares = sum((change - mean) ** 2 for change in changes)
    together = sum(sum(own) ** 2 for own in members.values()) - squares
    beside = sum(len(own) * (len(own) - 1) for own in members.values())
    if not (squares and beside):
        return 1.0
    return 1 + clip(together / beside / (squares / len(changes))) * (group_size - 1)


def _side_rate(strata: Sequence[PairStratum], side: int, effect: float) -> SideRate:
    least, guess, most = (
        audited_rate(
            [
                Stratum(size, len(reached), sum(pair.sides[side][way] for pair in reached))
                for size, reached in strata
            ],
            design_effect=effect,
        )
        for way in range(3)
    )
    return SideRate(guess.rate, min(least.low, guess.rate), max(most.high, guess.rate))


def _highest(strata: Sequence[PairStratum], effect: float, z: float) -> float:
    """The highest difference that the labels do not reject, as in `strata.py`, but over three
    outcomes: only the second fails, both do the same, and only the first fails."""
    total = sum(stratum.size for stratum in strata)
    unseen = sum(size for size, reached in strata if not reached) / total
    cells = []
    for size, reached in strata:
        if reached:
            changes = [pair.second.most - pair.first.least for pair in reached]
            up, down = (sum(max(0.0, sign * one) for one in changes) for sign in (1, -1))
            # Labels share a group only as far as they fill the stratum.
            crowding = 1 + (effect - 1) * len(reached) / size
            # And one of them goes on the stratum's mean, which leaves fewer to show its spread.
            crowding *= 1 + 1 / max(len(reached) - 1, 1)
            counts = (up, max(0.0, len(reached) - up - down), down)
            cells.append((size / total, [count / crowding for count in counts]))

    def fits(log_pull: float) -> bool:
        divergence = 0.0
        for weight, counts in cells:
            chances = _likeliest(counts, math.exp(log_pull) * weight)
            for seen, chance in zip(counts, chances, strict=True):
                if seen > 0:
                    divergence += seen * ((seen / sum(counts) / chance) ** POWER - 1)
        return 2 * divergence / (POWER * (POWER + 1)) <= z**2

    pull = math.exp(last_true(fits, -5.0, 15.0, steps=20))
    weights = [weight for weight, _ in cells]
    means = [(up - down) / (up + same + down) for _, (up, same, down) in cells]
    pulled = [_likeliest(counts, pull * weight) for weight, counts in cells]
    mean = sum(weight * one for weight, one in zip(weights, means, strict=True))
    highest = sum(w * (up - down) for w, (up, _, down) in zip(weights, pulled, strict=True))
    # The sample's own error: another would have held other shares of the strata.
    centre = mean / sum(weights)
    between = sum(w * (one - centre) ** 2 for w, one in zip(weights, means, strict=True))
    sampling = z * math.sqrt(between * effect / total)
    return min(1.0, unseen + mean + math.hypot(highest - mean, sampling))


def _likeliest(counts: Sequence[float], force: float) -> tuple[float, float, float]:
    """The three outcomes' likeliest chances once a Lagrange multiplier pulls their mean up.

    They are up / x, same / (x + force) and down / (x + 2 force), for the x at which they sum to 1.
    An outcome that was never seen takes what the others leave.
    """
    up, same, down = counts
    x = max(up, up + same + down - 2 * force, 1e-12)
    # The sum is convex and falls with x, so Newton's steps from below never overshoot.
    for _ in range(50):
        a, b, c = up / x, same / (x + force), down / (x + 2 * force)
        if (excess := a + b + c - 1) < 1e-9:
            break
        x += excess / (a / x + b / (x + force) + c / (x + 2 * force))
    return max(a, 1 - b - c), b, c
