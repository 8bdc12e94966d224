"""Sharing labels among slices, pooling labels of unequal weight, and telling slices apart."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from truerate.stats.counts import TAIL, Z
from truerate.stats.strata import Stratum
from truerate.stats.weighted import Shift

# With fewer, a slice's range covers most rates that anyone expected.
LABELS_FOR_A_SLICE = 15
# A slice's few labels carry over only if they tell the judge from chance, and those that do so by
# luck flatter it. Unwidened, such ranges held 87% of the time for a weak judge.
CARRIED_STRETCH = 1.25


class Ranged(NamedTuple):
    rate: float
    low: float
    high: float
    # Its weight among the others.
    size: float = 1


def labels_for_slices(sizes: Iterable[int]) -> int:
    """An audit that gives each slice a rate, with room for skipped traces."""
    return sum(min(size, 2 * LABELS_FOR_A_SLICE) for size in sizes)


def share_labels(sizes: Sequence[int], budget: int) -> list[int]:
    """Each slice gets enough for a rate, and the rest go by the square root of its size.

    That lies between equal shares, which suit the slices, and shares by size, which suit the whole.

    >>> share_labels([1600, 400, 10], 100)
    [55, 35, 10]
    """
    first = [min(size, LABELS_FOR_A_SLICE, budget // len(sizes)) for size in sizes]
    room = [size - given for size, given in zip(sizes, first, strict=True)]
    more = [0] * len(sizes)
    for _ in range(min(budget - sum(first), sum(room))):
        open_slices = (at for at, left in enumerate(room) if more[at] < left)
        more[max(open_slices, key=lambda at: math.sqrt(sizes[at]) / (more[at] + 0.5))] += 1
    return [given + extra for given, extra in zip(first, more, strict=True)]


def effective_worths(weights: Sequence[float]) -> list[float]:
    """What each label counts as, so that their mean is Hájek's and their number is Kish's.

    >>> effective_worths([5, 5]), effective_worths([1, 3])
    ([1.0, 1.0], [0.4, 1.2])
    """
    scale = sum(weights) / (sum(weight**2 for weight in weights) or 1)
    return [round(weight * scale, 9) for weight in weights]


def thinly_labelled(stratum: Stratum) -> Stratum:
    """A stratum of n labels shows less than its true spread, so they count as about n - 1.

    Slices have many strata with few labels each, and there the shortfall adds up.
    """
    reached = stratum.labelled + stratum.skipped
    return Stratum(stratum.size, *(count * reached / (reached + 1) for count in stratum[1:]))


def apart_from_the_rest(
    slices: Sequence[Ranged | None], other_looks: int = 0
) -> list[Shift | None]:
    """For each slice, whether it is higher or lower than the others together, beyond chance.

    The 5% chance of a false finding is shared among these comparisons and `other_looks` more
    (Bonferroni). Each is Newcombe's difference, from ranges widened to that confidence.

    >>> usual, worst = Ranged(0.1, 0.06, 0.16, 500), Ranged(0.5, 0.38, 0.62, 100)
    >>> [one and one.value for one in apart_from_the_rest([*[usual] * 4, worst, None])]
    [None, None, None, None, 'higher', None]
    """
    if not (looks := looks_among(slices)):
        return [None] * len(slices)
    from statistics import NormalDist

    # Far out in the tails the widened ranges fall short, so only half of the chance is spent.
    stretch = NormalDist().inv_cdf(1 - TAIL / 2 / (looks + other_looks)) / Z
    wide = [one and widened(one, stretch) for one in slices]
    return [
        one and _against(one, [other for at, other in enumerate(wide) if other and at != place])
        for place, one in enumerate(wide)
    ]


def looks_among(slices: Sequence[Ranged | None]) -> int:
    """Two slices make one comparison, since each is the other's rest."""
    count = sum(one is not None for one in slices)
    return count if count > 2 else max(count - 1, 0)


def widened(one: Ranged, stretch: float) -> Ranged:
    """On the arcsine scale, where a share's margin grows in step with the confidence asked."""
    centre, *ends = (math.asin(math.sqrt(share)) for share in one[:3])
    angles = (min(max(centre + (end - centre) * stretch, 0), math.pi / 2) for end in ends)
    low, high = (math.sin(angle) ** 2 for angle in angles)
    return one._replace(low=min(low, one.low), high=max(high, one.high))


def _against(one: Ranged, rest: Sequence[Ranged]) -> Shift | None:
    size = sum(other.size for other in rest)
    gap = one.rate - sum(other.size * other.rate for other in rest) / size
    above = math.hypot(*(other.size * (other.high - other.rate) / size for other in rest))
    below = math.hypot(*(other.size * (other.rate - other.low) / size for other in rest))
    if gap > math.hypot(one.rate - one.low, above):
        return Shift.HIGHER
    return Shift.LOWER if -gap > math.hypot(one.high - one.rate, below) else None
