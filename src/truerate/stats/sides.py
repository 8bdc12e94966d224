"""The difference between two sides that were measured apart, and how they share an audit."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from truerate.stats.allocation import allocate, verdict_risks
from truerate.stats.counts import TAIL
from truerate.stats.difference import Difference
from truerate.stats.weekly import Period

# What steers the labels: a judge near the minimum, weakly known. A test's own numbers would starve
# the passed traces, which is where a judge that errs differently on one side hides its misses.
_MIDDLING_JUDGE = (8, 10, 8.5, 10)


class SideRate(NamedTuple):
    rate: float
    low: float
    high: float
    # How far the rate would fall and rise if every doubt, such as a skipped trace, went one way.
    doubt_below: float = 0.0
    doubt_above: float = 0.0


UNKNOWN = SideRate(0.5, 0.0, 1.0, 0.5, 0.5)


def student(units: int) -> float:
    """What stands in for the normal's 1.96 when a spread is measured on this many units."""
    from scipy.special import stdtrit

    return float(stdtrit(max(units - 1, 3), 1 - TAIL))


def labelled_rate(period: Period) -> SideRate:
    """The rate of a period that has a label, with its doubts set apart from its chance error."""
    # A few labels measure their own spread poorly, which Student's t allows for.
    rate, low, high = period.rate(student(period.labelled))
    cells = period.cells()
    sealed, failed, undecided = (
        sum(one.weight * getattr(one.sealed, part) for one in period.batches)
        for part in ("size", "failures", "skipped")
    )
    traffic = sum(cell.size for cell in cells) + sealed + period.unreadable
    least = sum(cell.size * cell.least for cell in cells) + failed
    most = sum(cell.size * (cell.most if cell.labels else 1) for cell in cells) + failed
    most += undecided + period.unreadable
    below, above = rate - max(low, least / traffic), min(high, most / traffic) - rate
    return SideRate(rate, low, high, max(0.0, below), max(0.0, above))


def difference_between(first: SideRate, second: SideRate) -> Difference:
    """Chance errors add in quadrature (Zou and Donner's MOVER), and doubts add in full.

    >>> found = difference_between(SideRate(0.1, 0.07, 0.15), SideRate(0.3, 0.18, 0.34))
    >>> round(found.change, 2), round(found.low, 2), round(found.high, 2)
    (0.2, 0.07, 0.25)
    """

    def margin(lower: SideRate, higher: SideRate) -> float:
        down = lower.rate - lower.low - lower.doubt_below
        up = higher.high - higher.rate - higher.doubt_above
        return lower.doubt_below + higher.doubt_above + math.hypot(down, up)

    change = second.rate - first.rate
    low, high = change - margin(second, first), change + margin(first, second)
    return Difference(change, max(-1.0, low), min(1.0, high))


def verdict_variances(flag_rate: float) -> tuple[float, float]:
    """The variance to expect of a passed trace's label, and of a flagged one's."""
    flagged, passed = verdict_risks(*_MIDDLING_JUDGE, min(0.99, max(0.01, flag_rate)))
    return passed.variance, flagged.variance


def share_labels(sizes: Sequence[int], claims: Sequence[float], budget: int) -> list[int]:
    """Neyman's allocation. A claim is a stratum's share of its side, times its labels' spread."""
    spreads = [claim / size if size else 0.0 for claim, size in zip(claims, sizes, strict=True)]
    return allocate(sizes, spreads, max(budget, sum(map(bool, sizes))))


def plan_sides(sides: Sequence[Sequence[Sequence[float]]], budget: int) -> list[list[int]]:
    """Labels for each side's passed traces and its others, from the weight of each trace in them.

    >>> plan_sides([([1] * 900, [1] * 100), ([1] * 700, [1] * 300)], 100)
    [[21, 9], [41, 29]]
    """
    claims = []
    for side in sides:
        shares = [sum(weights) / sum(map(sum, side)) for weights in side]
        variances = verdict_variances(shares[1])
        claims += [share * variance**0.5 for share, variance in zip(shares, variances, strict=True)]
    labels = share_labels([len(weights) for side in sides for weights in side], claims, budget)
    return [labels[at : at + 2] for at in range(0, len(labels), 2)]


def draw_by_weight(weights: Sequence[float], count: int) -> dict[int, float]:
    """The places of `count` traces and their chances, which follow their weights (Rosén's Pareto
    sampling). The traces come in random order, and with equal weights the first ones are drawn.

    >>> draw_by_weight([1, 1, 1, 1], 2), draw_by_weight([1, 1, 100], 2)
    ({0: 0.5, 1: 0.5}, {2: 1.0, 0: 0.5})
    """
    certain: dict[int, float] = {}
    total = sum(weights)
    for at in sorted(range(len(weights)), key=lambda at: -weights[at])[:count]:
        if weights[at] * (count - len(certain)) < total * (1 - 1e-9):
            break
        certain[at] = 1.0
        total -= weights[at]
    if not (left := count - len(certain)):
        return certain
    chances = {at: left * w / total for at, w in enumerate(weights) if at not in certain}
    order = sorted(chances, key=lambda at: (at + 1) / (len(weights) - at) * (1 / chances[at] - 1))
    return certain | {at: chances[at] for at in order[:left]}
