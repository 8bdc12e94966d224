"""Correcting a sample's flags: with a test's numbers, or with those that audits measured."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import hypot
from typing import Literal

from truerate.audits import AuditResult
from truerate.estimates.tables import Contradiction
from truerate.samples import Counts, likely_failures
from truerate.stats import (
    CARRIED_STRETCH,
    Ranged,
    Share,
    Stratum,
    better_than_chance,
    carried_rate,
    clip,
    contradicts_test,
    corrected_rate,
    margins,
    share,
    widened,
)
from truerate.validation import Agreement

MOST_NO_VERDICTS = Fraction(10, 100)


@dataclass(frozen=True)
class Flags:
    flagged: float
    no_verdict: float
    sampled: float
    design_effect: float

    def effective(self, *, no_verdict_flagged: bool = False) -> dict[str, float]:
        flagged = min(self.flagged + no_verdict_flagged * self.no_verdict, self.sampled)
        return {
            "flagged": flagged / self.design_effect,
            "sampled": self.sampled / self.design_effect,
        }

    def with_shares_of(self, whole: Counts) -> "Flags":
        """The range stays as wide as the sample's, in which alone groups can be seen."""
        scale = whole.traces / self.sampled
        return replace(self, flagged=whole.flagged / scale, no_verdict=whole.no_verdict / scale)

    def share(self, *, no_verdict_flagged: bool = False) -> Share:
        return share(*self.effective(no_verdict_flagged=no_verdict_flagged).values())


@dataclass(frozen=True)
class Corrected:
    rate: float
    low: float
    high: float
    contradiction: Contradiction | None


def too_many_no_verdicts(no_verdict: float, traces: float) -> bool:
    return no_verdict > MOST_NO_VERDICTS * traces


def why_unusable(test: Agreement) -> Literal["no_verdicts", "chance"] | None:
    """Why these two numbers can correct no rate, if they cannot."""
    if too_many_no_verdicts(test.no_verdict, test.failures + test.good):
        return "no_verdicts"
    return None if better_than_chance(**effective_counts(test)) else "chance"


def corrected_by_test(test: Agreement, flags: Flags) -> Corrected:
    counts = effective_counts(test) | flags.effective()
    found = corrected_rate(**counts)
    # Nobody knows what a no verdict would have been, so the range covers it either way.
    other = corrected_rate(
        **effective_counts(test, no_verdict_flagged=True),
        **flags.effective(no_verdict_flagged=True),
    )
    low, high = min(found.low, other.low), max(found.high, other.high)
    return Corrected(found.rate, low, high, contradicts_test(**counts))


def readings_of(audits: Sequence[AuditResult]) -> list[Sequence[AuditResult]]:
    """A range covers relabelled traces both ways. The first reading gives the rate."""
    if any(audit.relabelled for audit in audits):
        return [audits, [audit.as_relabelled() for audit in audits]]
    return [audits]


def corrected_by_audits(audits: Sequence[AuditResult], flags: Flags) -> Corrected:
    """The test is left out: an audit often misses drift that would spoil a pooled range."""
    found, *others = (
        carried_rate(
            [audit.counts(no_verdict_flagged=way) for audit in reading],
            **flags.effective(no_verdict_flagged=way),
        )
        for reading in readings_of(audits)
        for way in (False, True)
    )
    low, high = min(one.low for one in (found, *others)), max(one.high for one in (found, *others))
    if found.contradicted:
        return Corrected(found.rate, low, high, "too_many" if found.rate else "too_few")
    if any(audit.of_part for audit in audits):
        _, low, high, _ = widened(Ranged(found.rate, low, high), CARRIED_STRETCH)
    return Corrected(found.rate, low, high, None)


def with_sealed_part(found: Corrected, judged: float, sealed: Stratum) -> Corrected:
    """The rate over the judged traces and the sealed ones, whose labels are known, together.

    The range covers those that have no agreed label both as passes and as failures.
    """
    if not sealed.size or found.contradiction:
        return found
    total = judged + sealed.size
    weight = margins(judged, total)
    fewest, most = margins(sealed.failures, total), margins(sealed.failures + sealed.skipped, total)
    below = hypot(weight.rate * (found.rate - found.low), found.rate * weight.below, fewest.below)
    above = hypot(weight.rate * (found.high - found.rate), found.rate * weight.above, most.above)
    part = weight.rate * found.rate
    rate = part + likely_failures(sealed) / total
    return Corrected(rate, clip(part + fewest.rate - below), clip(part + most.rate + above), None)


def with_unreadable_rows(found: Corrected, traces: float, unreadable: float) -> Corrected:
    """Broken rows may be the failures, so the range covers them both as passes and as failures."""
    if not unreadable or found.contradiction:
        return found
    lost = unreadable / (traces + unreadable)
    return Corrected(found.rate, found.low * (1 - lost), found.high * (1 - lost) + lost, None)


def effective_counts(test: Agreement, *, no_verdict_flagged: bool = False) -> dict[str, float]:
    """A test's counts as `corrected_rate` takes them, divided by the groups' design effect.

    Flagged means a Fail verdict here as in the sample, so unlike in the two numbers, a no
    verdict on a good trace is no false alarm.
    """
    caught = test.failures - test.missed if no_verdict_flagged else test.caught
    not_flagged = test.agreed if no_verdict_flagged else test.good - test.false_alarms
    return {
        "caught": caught / test.failures_design_effect,
        "failures": test.failures / test.failures_design_effect,
        "agreed": not_flagged / test.good_design_effect,
        "good": test.good / test.good_design_effect,
    }
