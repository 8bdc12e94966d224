"""The failure rate from human labels drawn at random within strata. The judge only sorts."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from truerate.stats.counts import Z, check_design_effect, clip
from truerate.stats.strata import Stratum, checked_strata, stratified_margins, total_size


@dataclass(frozen=True)
class AuditedRate:
    rate: float
    low: float
    high: float
    strata: tuple[Stratum, ...]
    method: str = "stratified_power_divergence"


def audited_rate(strata: Iterable[Iterable[float]], *, design_effect: float = 1.0) -> AuditedRate:
    """The weighted mean of the strata, each (size, labelled, failures) and perhaps skipped.

    The 95% range is for the traffic that the sample came from, so it also counts the sample's own
    error, times `design_effect`. It covers skipped traces, and a stratum with no label, as all
    failures and as none.

    >>> found = audited_rate([(600, 40, 14), (4400, 60, 0)])
    >>> round(found.rate, 3), round(found.low, 3), round(found.high, 3)
    (0.042, 0.026, 0.081)
    """
    check_design_effect(design_effect)
    given = checked_strata(strata)
    counts = [stratum.effective(design_effect) for stratum in given]
    found = stratified_margins(counts)
    between = sum(
        s.size * (s.failures / s.labelled - found.rate) ** 2 for s in counts if s.labelled
    )
    sampling = Z * math.sqrt(between) / total_size(counts)
    return AuditedRate(
        found.rate,
        clip(found.rate - math.hypot(found.below, sampling)),
        clip(found.rate + math.hypot(found.above, sampling)),
        given,
    )
