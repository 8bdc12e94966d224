"""What the failure modes' own rates allow for the share of traces with any of them."""

from collections.abc import Sequence
from statistics import NormalDist

from truerate.stats.counts import Z, clip


def any_bounds(rates: Sequence[tuple[float, float, float]]) -> tuple[float, float]:
    """From each mode's rate, low and high: at least the commonest mode, and at most their sum.

    Nothing in them says how far the modes overlap (Fréchet, 1935). The highest of several lower
    limits is too high more often than any one, so each is first widened for their number.

    >>> [round(end, 3) for end in any_bounds([(0.02, 0.01, 0.04), (0.05, 0.03, 0.08)])]
    [0.027, 0.12]
    """
    stretch = NormalDist().inv_cdf(1 - NormalDist().cdf(-Z) / len(rates)) / Z
    low = max(rate - stretch * (rate - low) for rate, low, _ in rates)
    return clip(low), clip(sum(high for _, _, high in rates))
