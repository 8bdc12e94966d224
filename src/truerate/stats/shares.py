"""One share with its 95% range, and what grouped traces do to that range."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from truerate.stats.counts import TAIL, Z, check_design_effect, check_part, check_share, clip


@dataclass(frozen=True)
class Share:
    count: float
    total: float
    rate: float
    low: float
    high: float


def share(count: float, total: float, design_effect: float = 1.0) -> Share:
    """`count` of `total`, with Wilson's range on the counts divided by `design_effect`.

    >>> caught = share(22, 25)
    >>> round(caught.low, 3), round(caught.high, 3)
    (0.7, 0.958)
    """
    check_share("count", count, "total", total)
    check_design_effect(design_effect)
    hits, misses = count / design_effect, (total - count) / design_effect
    return Share(count, total, count / total, _lowest(hits, misses), 1 - _lowest(misses, hits))


def _lowest(hits: float, misses: float) -> float:
    if hits == 0:
        return 0.0
    total = hits + misses
    wilson = (hits + Z**2 / 2 - Z * math.sqrt(hits * misses / total + Z**2 / 4)) / (total + Z**2)
    if hits > 2:
        return wilson
    from scipy.special import gammaincinv

    # On one or two hits Wilson's limit is too high, and holds as little as 84% of the time.
    # Brown, Cai and DasGupta use the one-sided Poisson limit there.
    return clip(min(wilson, float(gammaincinv(hits, 2 * TAIL)) / total))


def design_effect(groups: Iterable[tuple[int, int]]) -> float:
    """How many of these traces are worth one independent trace. One (size, hits) a group.

    It is the variance between groups over the binomial one (Rao and Scott), raised where the
    data say little about it. It lies between 1 and its value when each group acts as one trace.

    >>> design_effect([(20, 20), (20, 20), (20, 20)])
    20.0
    """
    filled = []
    for size, hits in groups:
        check_part("hits", hits, "size", size)
        if size:
            filled.append((size, hits))
    total = sum(size for size, _ in filled)
    if total == len(filled):
        return 1.0
    ceiling = sum(size**2 for size, _ in filled) / total
    # Only groups that hold the rarer outcome can show whether it comes in bunches.
    telling = min(sum(hits > 0 for _, hits in filled), sum(hits < size for size, hits in filled))
    if telling == 0 or len(filled) == 1:
        return max(1.0, ceiling)
    from scipy.special import stdtrit

    rate = sum(hits for _, hits in filled) / total
    spread = sum((hits - size * rate) ** 2 for size, hits in filled)
    measured = spread * len(filled) / (len(filled) - 1) / (total * rate * (1 - rate))
    # Korn and Graubard: a variance taken from few groups calls for Student's t, not the normal.
    student = float(stdtrit(max(1.0, total / ceiling - 1), 1 - TAIL))
    measured = max(1.0, measured) * (student / Z) ** 2
    # A few stray misses in separate groups do not rule out a rarer group that is all misses.
    doubt = 1 / (1 + (telling / 2) ** 2)
    return max(1.0, min(ceiling, (1 - doubt) * measured + doubt * ceiling))


def design_effect_of(traces: Iterable[tuple[Hashable, bool]]) -> float:
    """`design_effect`, from each trace's group and whether it is a hit."""
    return design_effect(_tallied(traces))


def likeness(traces: Iterable[tuple[Hashable, bool]]) -> float:
    """From 0 to 1, how far a trace's outcome tells that of another in its group.

    It is for a few traces out of many, of which few share a group. It starts from two pairs that
    are alike, so it is low only where the traces show it to be.

    >>> likeness([("a", True), ("b", False), ("c", False)])
    1.0
    """
    groups = _tallied(traces)
    total = sum(size for size, _ in groups)
    if 2 * sum(hits for _, hits in groups) > total:
        groups = [(size, size - hits) for size, hits in groups]
    rate = sum(hits for _, hits in groups) / max(total, 1)
    alike = sum(hits * (hits - 1) for _, hits in groups) + 2
    beside = sum(hits * (size - 1) for size, hits in groups) + 2
    return clip((alike / beside - rate) / (1 - rate))


def _tallied(traces: Iterable[tuple[Hashable, bool]]) -> list[tuple[int, int]]:
    cells = Counter(traces)
    return sorted(
        (cells[group, True] + cells[group, False], cells[group, True])
        for group in {group for group, _ in cells}
    )
