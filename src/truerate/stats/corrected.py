"""The failure rate behind a judge's flagged share, given how the judge did on a test."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from truerate.stats.counts import check_share, clip
from truerate.stats.jeffreys import Margins, margins
from truerate.stats.significance import fisher_lower_p

CHANCE_LEVEL = 0.05
CONTRADICTION_LEVEL = 0.01


class Correction(StrEnum):
    FIELLER_MOVER = "fieller_mover"
    NO_SIGNAL = "no_signal"
    """The judge flagged good traces at least as often as failures. The range is 0 to 1."""
    CONTRADICTED = "contradicted"
    """No failure rate explains the sample, so the test does not describe it. Range 0 to 1."""


@dataclass(frozen=True)
class CorrectedRate:
    rate: float
    low: float
    high: float
    method: Correction
    caught: float
    failures: float
    agreed: float
    good: float
    flagged: float
    sampled: float


def corrected_rate(
    *, caught: float, failures: float, agreed: float, good: float, flagged: float, sampled: float
) -> CorrectedRate:
    """The Rogan-Gladen rate, with a 95% range that counts the error of all three shares.

    The range holds each rate at which the flagged share is within chance of the one that rate
    predicts (Fieller's inversion), with variances recovered from Jeffreys limits (Zou and
    Donner's MOVER). It opens out to 0 to 1 as the judge nears chance.

    >>> found = corrected_rate(caught=22, failures=25, agreed=46, good=50, flagged=100, sampled=500)
    >>> round(found.rate, 3), round(found.low, 3), round(found.high, 3)
    (0.15, 0.022, 0.234)
    """
    counts = (caught, failures, agreed, good, flagged, sampled)
    contradiction = contradicts_test(
        caught=caught, failures=failures, agreed=agreed, good=good, flagged=flagged, sampled=sampled
    )
    catches, alarms = margins(caught, failures), margins(good - agreed, good)
    flags = margins(flagged, sampled)
    if catches.rate <= alarms.rate:
        return CorrectedRate(flags.rate, 0.0, 1.0, Correction.NO_SIGNAL, *counts)
    rate = clip((flags.rate - alarms.rate) / (catches.rate - alarms.rate))
    if contradiction:
        return CorrectedRate(rate, 0.0, 1.0, Correction.CONTRADICTED, *counts)
    high = max(_highest(flags, catches, alarms), _too_small_to_see(flags, catches, alarms, good))
    # The share of good traces is the same problem with pass and fail exchanged.
    mirror = (flags.complement, alarms.complement, catches.complement)
    low = 1 - max(_highest(*mirror), _too_small_to_see(*mirror, failures))
    return CorrectedRate(rate, min(low, rate), max(high, rate), Correction.FIELLER_MOVER, *counts)


def _highest(flags: Margins, catches: Margins, alarms: Margins) -> float:
    """The highest rate in 0 to 1 that does not predict clearly more flags than were seen."""
    excess, gain = flags.rate - alarms.rate, catches.rate - alarms.rate
    if gain - excess <= math.hypot(flags.above, catches.below):
        return 1.0
    # (rate * gain - excess)^2 = flags.above^2 + (rate * catches.below)^2
    #                            + ((1 - rate) * alarms.below)^2, as a * rate^2 - 2b * rate + c = 0
    a = gain**2 - catches.below**2 - alarms.below**2
    b = gain * excess - alarms.below**2
    c = excess**2 - flags.above**2 - alarms.below**2
    root = math.sqrt(max(0.0, b**2 - a * c))
    # Two forms of the same root, each used where it does not divide by a number near zero.
    if b < 0:
        return clip(c / (b - root))
    return clip((b + root) / a) if a > 0 else 0.0


def _too_small_to_see(flags: Margins, catches: Margins, alarms: Margins, good: float) -> float:
    """A floor under the upper limit, for a sample with fewer flags than false alarms explain.

    Fieller's range shrinks to nothing as such a sample fits the test less and less. The floor is
    the rate that the sample's own error could hide, or the test's error on that few false alarms.
    """
    if flags.rate >= alarms.rate:
        return 0.0
    hidden = max(flags.above, margins(flags.rate * good, good).below)
    return clip(hidden / (catches.rate - flags.rate))


def better_than_chance(*, caught: float, failures: float, agreed: float, good: float) -> bool:
    """Whether the judge flags failures more often than good traces, by Fisher's one-sided test."""
    check_share("caught", caught, "failures", failures)
    check_share("agreed", agreed, "good", good)
    return fisher_lower_p(good - agreed, good, caught, failures) < CHANCE_LEVEL


def contradicts_test(
    *, caught: float, failures: float, agreed: float, good: float, flagged: float, sampled: float
) -> Literal["too_few", "too_many"] | None:
    """Whether the sample has far fewer flags than a 0% rate would give, or far more than 100%."""
    check_share("caught", caught, "failures", failures)
    check_share("agreed", agreed, "good", good)
    check_share("flagged", flagged, "sampled", sampled)
    if fisher_lower_p(flagged, sampled, good - agreed, good) < CONTRADICTION_LEVEL:
        return "too_few"
    if fisher_lower_p(caught, failures, flagged, sampled) < CONTRADICTION_LEVEL:
        return "too_many"
    return None
