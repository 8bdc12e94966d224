"""What audits say of the judge: its two numbers on production, and later rates built on them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from truerate.stats.counts import Z, check_share, clip
from truerate.stats.jeffreys import Margins, margins
from truerate.stats.search import last_true
from truerate.stats.shares import Share
from truerate.stats.strata import Stratum, stratified_margins, total_size

DRIFT_Z = 2.2414
"""A 5% chance of false drift, shared between two numbers that are each tested both ways."""


class Shift(StrEnum):
    LOWER = "lower"
    HIGHER = "higher"


@dataclass(frozen=True)
class AuditCounts:
    """An audit's strata, parted by whether the judge flagged them."""

    flagged: tuple[Stratum, ...]
    rest: tuple[Stratum, ...]
    design_effect: float = 1.0

    @property
    def catches(self) -> Share | None:
        return _weighted_share(self.flagged, self.rest, self.design_effect)

    @property
    def agrees(self) -> Share | None:
        rest, flagged = ([s.mirrored for s in side] for side in (self.rest, self.flagged))
        return _weighted_share(rest, flagged, self.design_effect)

    @property
    def sampled(self) -> float:
        return total_size(self.flagged + self.rest)

    @property
    def labelled(self) -> float:
        return sum(stratum.labelled for stratum in self.flagged + self.rest)


@dataclass(frozen=True)
class CarriedRate:
    rate: float
    low: float
    high: float
    contradicted: bool = False
    """No failure rate explains the sample, so the audits do not describe it. Range 0 to 1."""

    @property
    def says_nothing(self) -> bool:
        """The audits found too few failures to tell the judge from chance."""
        return (self.low, self.high) == (0, 1) and not self.contradicted


def _weighted_share(
    inside: Sequence[Stratum], outside: Sequence[Stratum], design_effect: float
) -> Share | None:
    """Of all the failures in these strata, the share that lie `inside`. None if none was found.

    `count` and `total` are labels, as given. The rate weights each by the traces it stands for.
    """
    count = sum(stratum.failures for stratum in inside)
    total = count + sum(stratum.failures for stratum in outside)
    if not total:
        return None
    here, there = (
        _failing_traces([stratum.effective(design_effect) for stratum in side])
        for side in (inside, outside)
    )
    rate = here.rate / (here.rate + there.rate)

    def fits(share: float) -> bool:
        # Fieller again: at the true share, (1 - share) * here - share * there is zero.
        mine, theirs = (here.below, there.above) if share < rate else (here.above, there.below)
        gap = (1 - share) * here.rate - share * there.rate
        return abs(gap) <= math.hypot((1 - share) * mine, share * theirs)

    low, high = (end if fits(end) else last_true(fits, rate, end) for end in (0.0, 1.0))
    return Share(count, total, rate, low, high)


def _failing_traces(strata: Sequence[Stratum]) -> Margins:
    size = total_size(strata)
    if not size:
        # Another sample of the same traffic might have held a few.
        return Margins(0.0, 0.0, 2.5)
    found = stratified_margins(strata)
    sampling = Z * found.rate * math.sqrt(size)
    below = min(size * found.rate, math.hypot(size * found.below, sampling))
    return Margins(size * found.rate, below, math.hypot(size * found.above, sampling))


def shift(before: Share, now: Share | None) -> Shift | None:
    """Which way a number has moved, when it has moved beyond chance (Newcombe's difference)."""
    if now is None:
        return None
    change, stretch = now.rate - before.rate, DRIFT_Z / Z
    if -change > stretch * math.hypot(before.rate - before.low, now.high - now.rate):
        return Shift.LOWER
    if change > stretch * math.hypot(before.high - before.rate, now.rate - now.low):
        return Shift.HIGHER
    return None


def carried_rate(audits: Sequence[AuditCounts], *, flagged: float, sampled: float) -> CarriedRate:
    """A later sample's failure rate, corrected with the error rates that `audits` measured.

    The audits' two numbers share their labels, so they cannot be passed to `corrected_rate` as if
    they came from a test. The range moves each of the four independent shares to its limits.
    """
    check_share("flagged", flagged, "sampled", sampled)
    shares = (*_measured(audits), margins(flagged, sampled))
    rate = _later_rate(*(share.rate for share in shares))
    if rate is None:
        return CarriedRate(flagged / sampled, 0.0, 1.0)
    if (found := _propagated(_later_rate, shares)) is None:
        return CarriedRate(clip(rate), 0.0, 1.0)
    below, above = found.below, found.above
    if not -above < rate < 1 + below:
        return CarriedRate(clip(rate), 0.0, 1.0, contradicted=True)
    # Measured from the clipped rate, so that the range cannot shrink to nothing at either end.
    return CarriedRate(clip(rate), clip(clip(rate) - below), clip(clip(rate) + above))


def beats_chance(audits: Sequence[AuditCounts]) -> bool:
    """Whether flagged traces clearly failed more often than the rest. It needs no SciPy."""
    pooled, _ = _pooled(audits)
    flagged, rest = stratified_margins(pooled.flagged), stratified_margins(pooled.rest)
    return flagged.rate - rest.rate > max(flagged.below, rest.above)


def carried_gain(audits: Sequence[AuditCounts]) -> Margins:
    """The catch rate less the false alarm rate. It is 0 if the audits cannot tell it from 0."""

    def gain(among_flagged: float, among_rest: float, then: float) -> float | None:
        caught, false_alarms = _error_rates(among_flagged, among_rest, then)
        return caught - false_alarms if among_flagged > among_rest and 0 < then < 1 else None

    return _propagated(gain, _measured(audits)) or Margins(0.0, 0.0, 0.0)


def carried_errors(audits: Sequence[AuditCounts]) -> tuple[float, float]:
    """The catch rate and the false alarm rate."""
    return _error_rates(*(share.rate for share in _measured(audits)))


def carried_base(audits: Sequence[AuditCounts]) -> float:
    """The failure rate of the audited traffic."""
    among_flagged, among_rest, then = (share.rate for share in _measured(audits))
    return then * among_flagged + (1 - then) * among_rest


def _error_rates(among_flagged: float, among_rest: float, then: float) -> tuple[float, float]:
    """Of a class that the audits never met, the judge is taken to flag what it flags of all."""
    rate = then * among_flagged + (1 - then) * among_rest
    return (
        then * among_flagged / rate if rate > 0 else then,
        then * (1 - among_flagged) / (1 - rate) if rate < 1 else then,
    )


def _measured(audits: Sequence[AuditCounts]) -> tuple[Margins, Margins, Margins]:
    """Three independent shares: failures among the flagged, those among the rest, and flags."""
    pooled, audited = _pooled(audits)
    return (
        stratified_margins(pooled.flagged),
        stratified_margins(pooled.rest),
        margins(audited * total_size(pooled.flagged) / pooled.sampled, audited),
    )


def _propagated(formula: Callable[..., float | None], shares: Sequence[Margins]) -> Margins | None:
    """Moves each share to its limits in turn, and adds the effects in quadrature."""
    centre = [share.rate for share in shares]
    if (value := formula(*centre)) is None:
        return None
    below = above = 0.0
    for index, share in enumerate(shares):
        moves = [0.0]
        for limit in (share.rate - share.below, share.rate + share.above):
            if (moved := formula(*[*centre[:index], limit, *centre[index + 1 :]])) is None:
                return None
            moves.append(moved - value)
        below, above = math.hypot(below, min(moves)), math.hypot(above, max(moves))
    return Margins(value, below, above)


def _later_rate(among_flagged: float, among_rest: float, then: float, now: float) -> float | None:
    """The Rogan-Gladen rate, written in the shares that an audit measures."""
    if among_flagged <= among_rest or not 0 < then < 1:
        return None
    rate = then * among_flagged + (1 - then) * among_rest
    return rate + (now - then) * rate * (1 - rate) / (
        then * (1 - then) * (among_flagged - among_rest)
    )


def _pooled(audits: Sequence[AuditCounts]) -> tuple[AuditCounts, float]:
    """One audit in which each counts by its labels, and the sample size that it is worth."""

    def scaled(strata: tuple[Stratum, ...], audit: AuditCounts) -> list[Stratum]:
        scale = audit.labelled / audit.sampled
        return [s.effective(audit.design_effect)._replace(size=s.size * scale) for s in strata]

    pooled = AuditCounts(
        tuple(stratum for audit in audits for stratum in scaled(audit.flagged, audit)),
        tuple(stratum for audit in audits for stratum in scaled(audit.rest, audit)),
    )
    error = sum(audit.labelled**2 * audit.design_effect / audit.sampled for audit in audits)
    return pooled, pooled.sampled**2 / error
