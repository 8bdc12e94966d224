"""How much the true failure rate differs between two samples that one judge read."""

import math
from dataclasses import dataclass

from truerate.stats.counts import check_share
from truerate.stats.jeffreys import Margins, margins
from truerate.stats.shares import Share


@dataclass(frozen=True)
class Difference:
    """The second rate less the first, with its 95% range."""

    change: float
    low: float
    high: float


def rate_difference(
    first: Share, second: Share, *, caught: float, failures: float, agreed: float, good: float
) -> Difference:
    """The difference in flagged shares over (catch rate - false alarm rate).

    It assumes that the judge errs alike on both samples. Their false alarms then cancel, and the
    final test's error only scales the result: it cannot change its sign. The ranges are Newcombe's
    for each difference, and Donner and Zou's (MOVER-R) for the ratio.

    >>> from truerate.stats.shares import share
    >>> found = rate_difference(
    ...     share(120, 1000), share(200, 1000), caught=22, failures=25, agreed=46, good=50
    ... )
    >>> round(found.change, 3), round(found.low, 3), round(found.high, 3)
    (0.1, 0.059, 0.155)
    """
    check_share("caught", caught, "failures", failures)
    check_share("agreed", agreed, "good", good)
    gain = _minus(margins(caught, failures), margins(good - agreed, good))
    return difference_given(first, second, gain)


def difference_given(first: Share, second: Share, gain: Margins) -> Difference:
    """`gain` is the catch rate less the false alarm rate, however it was measured."""
    extra_flags = _minus(_margins_of(second), _margins_of(first))
    if gain.rate <= 0:
        return Difference(extra_flags.rate, -1.0, 1.0)
    change = max(-1.0, min(1.0, extra_flags.rate / gain.rate))
    high = _highest(extra_flags.rate, extra_flags.above, gain)
    low = -_highest(-extra_flags.rate, extra_flags.below, gain)
    return Difference(change, min(low, change), max(high, change))


def _margins_of(share: Share) -> Margins:
    return Margins(share.rate, share.rate - share.low, share.high - share.rate)


def _minus(first: Margins, second: Margins) -> Margins:
    return Margins(
        first.rate - second.rate,
        below=math.hypot(first.below, second.above),
        above=math.hypot(first.above, second.below),
    )


def _highest(flags: float, margin: float, gain: Margins) -> float:
    """The upper root of (ratio * gain - flags)^2 = margin^2 + (ratio * gain's margin)^2."""
    # A smaller gain raises a positive ratio, and a larger one raises a negative ratio.
    positive = flags + margin > 0
    doubt = gain.below if positive else gain.above
    a, b, c = gain.rate**2 - doubt**2, gain.rate * flags, flags**2 - margin**2
    root = math.sqrt(max(0.0, b**2 - a * c))
    if positive:
        return min(1.0, (b + root) / a) if a > 0 else 1.0
    return max(-1.0, c / (b - root)) if c else 0.0
