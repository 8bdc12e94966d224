"""Whether a difference between counts is more than chance."""

from collections.abc import Iterable, Sequence

from truerate.stats.counts import check_part

_FLIPS, _FLIPS_AT_ONCE = 20_000, 250


def fisher_lower_p(count: float, total: float, other_count: float, other_total: float) -> float:
    """Fisher's one-sided p that the first share is lower than the other.

    Exact on whole counts, and continuous between them.

    >>> round(fisher_lower_p(1, 4, 3, 4), 4)
    0.2429
    """
    check_part("count", count, "total", total)
    check_part("other_count", other_count, "other_total", other_total)
    misses, other_misses = total - count, other_total - other_count
    as_low = 1 + _tables_beyond(count, other_misses, misses, other_count)
    higher = _tables_beyond(misses, other_count, count, other_misses)
    return 1 / (1 + higher / as_low)


def _tables_beyond(falling: float, also_falling: float, rising: float, also_rising: float) -> float:
    """The chance of all tables further along one diagonal, over that of the observed table."""
    chance, summed = 1.0, 0.0
    while falling > 0 and also_falling > 0 and summed * 1e-17 < chance < 1e250:
        rising, also_rising = rising + 1, also_rising + 1
        chance *= falling * also_falling / (rising * also_rising)
        falling, also_falling = falling - 1, also_falling - 1
        summed += chance
    return summed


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


def p_against_best(parts: Sequence[Sequence[float]], best: int) -> list[float]:
    """For each column, the p that its true total is that of the column `best`. One row a group.

    The best was picked by these totals, so each gap is set against the widest among all pairs when
    each group's sign is flipped at random: the max-T method of Westfall and Young. The chance that
    any equal pair is told apart is then that of one test.

    >>> [round(p, 2) for p in p_against_best([[1, 0]] * 8 + [[0, 1]], 0)]
    [1.0, 0.04]
    """
    import numpy as np

    scores = np.array(parts, dtype=float)
    scores -= scores[:, [best]]
    scores = scores[scores.any(axis=1)]
    spread = np.array([np.linalg.norm(scores - column[:, None], axis=0) for column in scores.T])
    spread[spread < 1e-12] = np.inf
    observed = np.abs(scores.sum(axis=0)) / spread[best]
    random, as_wide = np.random.default_rng(0), np.ones(len(observed))
    for _ in range(_FLIPS // _FLIPS_AT_ONCE):
        totals = random.choice((-1.0, 1.0), (_FLIPS_AT_ONCE, len(scores))) @ scores
        widest = ((totals[:, :, None] - totals[:, None, :]) / spread).max(axis=(1, 2))
        as_wide += (widest[:, None] >= observed - 1e-9).sum(axis=0)
    return [float(count) / (_FLIPS + 1) for count in as_wide]
