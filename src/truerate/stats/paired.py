"""Whether one judge version beats another on the same traces."""

from collections.abc import Iterable


def paired_p(net_gains: Iterable[int]) -> float:
    """The exact two-sided p that neither version is better, from each group's fixed less broken.

    Each group's sign is flipped as a whole, because its traces tend to move together. With one
    trace a group this is McNemar's exact test.

    >>> paired_p([1] * 8 + [-1])
    0.0390625
    """
    import numpy as np

    gains = list(net_gains)
    # chances[i] is the chance that the groups which come out as gains add up to i.
    chances = np.ones(1)
    for size in (abs(gain) for gain in gains if gain):
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    smaller = min(sum(gain for gain in gains if gain > 0), -sum(g for g in gains if g < 0))
    return min(1.0, 2 * float(chances[: smaller + 1].sum()))
