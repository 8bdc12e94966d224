"""Jeffreys limits of a share: the parts from which ranges on several shares are put together."""

from dataclasses import dataclass

from truerate.stats.counts import TAIL


@dataclass(frozen=True)
class Margins:
    """A share, and how far its 95% limits lie below and above it."""

    rate: float
    below: float
    above: float

    @property
    def complement(self) -> "Margins":
        return Margins(1 - self.rate, self.above, self.below)


def margins(count: float, total: float, tail: float = TAIL) -> Margins:
    from scipy.special import betaincinv

    rate, hits, misses = count / total, count + 0.5, total - count + 0.5
    return Margins(
        rate,
        below=max(0.0, rate - float(betaincinv(hits, misses, tail))),
        above=max(0.0, float(betaincinv(hits, misses, 1 - tail)) - rate),
    )
