"""Correcting a sample's flags: with a test's numbers, or with those that recent audits measured."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from math import hypot
from typing import Literal

from truerate.project import Project
from truerate.protocol.audit_results import AuditResult, audit_results, fullest
from truerate.stats.corrected import contradicts_test, corrected_rate
from truerate.stats.counts import clip
from truerate.stats.jeffreys import margins
from truerate.stats.strata import Stratum
from truerate.stats.weighted import carried_rate
from truerate.store.tables.measurements import Agreement, FinalTest
from truerate.values import now

RECENT = timedelta(days=90)
# Audits further apart than this may have measured different errors, and pooling would hide it.
POOLED_WITHIN = timedelta(days=30)
LABELS_TO_REPLACE_TEST = 50


@dataclass(frozen=True)
class Flags:
    flagged: int
    no_verdict: int
    sampled: int
    design_effect: float

    def effective(self, *, no_verdict_flagged: bool = False) -> dict[str, float]:
        flagged = self.flagged + no_verdict_flagged * self.no_verdict
        return {
            "flagged": flagged / self.design_effect,
            "sampled": self.sampled / self.design_effect,
        }


@dataclass(frozen=True)
class Corrected:
    rate: float
    low: float
    high: float
    contradiction: Literal["too_few", "too_many"] | None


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


def corrected_by_audits(audits: Sequence[AuditResult], flags: Flags) -> Corrected:
    """The test is left out: an audit often misses drift that would spoil a pooled range."""
    found, other = (
        carried_rate(
            [audit.counts(no_verdict_flagged=way) for audit in audits],
            **flags.effective(no_verdict_flagged=way),
        )
        for way in (False, True)
    )
    low, high = min(found.low, other.low), max(found.high, other.high)
    if found.contradicted:
        return Corrected(found.rate, low, high, "too_many" if found.rate else "too_few")
    return Corrected(found.rate, low, high, None)


def with_sealed_part(found: Corrected, judged: int, sealed: Stratum) -> Corrected:
    """The rate over the judged traces and the sealed ones, whose labels are known, together."""
    if not sealed.size or found.contradiction:
        return found
    total = judged + sealed.size
    weight, known = margins(judged, total), margins(sealed.failures, total)
    rate = weight.rate * found.rate + known.rate
    below = hypot(weight.rate * (found.rate - found.low), found.rate * weight.below, known.below)
    above = hypot(weight.rate * (found.high - found.rate), found.rate * weight.above, known.above)
    return Corrected(rate, clip(rate - below), clip(rate + above + sealed.skipped / total), None)


def recent_audits(project: Project, test: FinalTest) -> list[AuditResult]:
    """The tested version's audits that may stand in for its test, oldest first."""
    return [
        result
        for result in fullest(audit_results(project, test.mode, fingerprint=test.fingerprint))
        if now() - result.audit.drawn_at <= RECENT
        and (not test.reported_models or {*result.audit.reported_models} <= {*test.reported_models})
        # Where the two differ, the newer one stands.
        and (result.audit.drawn_at > test.finished_at or not result.drift_from(test))
    ]


def to_pool(audits: Sequence[AuditResult]) -> list[AuditResult]:
    """The newest audit that is well under way, and those drawn shortly before it."""
    usable = [one for one in audits if one.is_headline] or list(audits)
    near = [a for a in usable if usable[-1].audit.drawn_at - a.audit.drawn_at <= POOLED_WITHIN]
    # Audits of overlapping samples draw the same traces, and a label must not count twice.
    pooled: list[AuditResult] = []
    for one in sorted(near, key=lambda one: -one.labelled):
        if all(one.trace_ids.isdisjoint(other.trace_ids) for other in pooled):
            pooled.append(one)
    return sorted(pooled, key=lambda one: one.audit.drawn_at)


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
