"""Which error rates hold for a judge version on some traffic, and where they come from."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from truerate.audits import AuditResult, audit_results, fullest
from truerate.estimates.correction import (
    Corrected,
    Flags,
    corrected_by_audits,
    corrected_by_test,
    effective_counts,
    readings_of,
)
from truerate.estimates.tables import Basis
from truerate.project_folder import ProjectFolder
from truerate.samples import Population
from truerate.stats import (
    Difference,
    Move,
    beats_chance,
    carried_base,
    carried_errors,
    carried_gain,
    combined,
    difference_given,
    flagged_share_at_limit,
    mix_of,
    moved_kind,
    rate_difference,
)
from truerate.validation import (
    FinalTest,
    JudgedRun,
    drift_between,
    drift_since,
    judged_traits,
    mixes_behind,
)
from truerate.values import now

RECENT = timedelta(days=90)
# Audits further apart than this may have measured different errors, and pooling would hide it.
POOLED_WITHIN = timedelta(days=30)
LABELS_TO_REPLACE_TEST = 50


@dataclass(frozen=True)
class Traffic:
    """The judged samples that a question is about, and their flags."""

    runs: Sequence[JudgedRun]
    flags: Flags
    population: Population = Population.PRODUCTION


@dataclass(frozen=True)
class ErrorRates:
    """Those that the audits measured or, where there are none, the test's."""

    test: FinalTest | None
    audits: tuple[AuditResult, ...]
    # An audit has shown that the test no longer describes the judge.
    drifted: bool
    # Whether the traffic's mix was compared with theirs. If a kind has moved, they do not hold.
    mix_compared: bool = False
    moved: Move | None = None

    @property
    def basis(self) -> Basis:
        return Basis.RECENT_AUDITS if self.audits else Basis.FINAL_TEST

    def correct(self, flags: Flags) -> Corrected:
        if self.audits:
            found = corrected_by_audits(self.audits, flags)
        else:
            found = corrected_by_test(self._tested, flags)
        return Corrected(found.rate, 0, 1, "mix_moved") if self.moved else found

    def difference(self, before: Flags, after: Flags) -> Difference:
        """As in an estimate, the range covers no verdicts and relabelled traces either way."""

        def counted(audits: Sequence[AuditResult], way: bool) -> Difference:
            first, second = (side.share(no_verdict_flagged=way) for side in (before, after))
            if audits:
                counts = [audit.counts(no_verdict_flagged=way) for audit in audits]
                return difference_given(first, second, carried_gain(counts))
            return rate_difference(
                first, second, **effective_counts(self._tested, no_verdict_flagged=way)
            )

        found = [counted(one, way) for one in readings_of(self.audits) for way in (False, True)]
        low, high = min(one.low for one in found), max(one.high for one in found)
        return Difference(found[0].change, *((-1, 1) if self.moved else (low, high)))

    def flagged_share_at(self, limit: float) -> float:
        """The flagged share above which the true rate is over the limit."""
        if self.moved:
            return 1.0
        if not self.audits:
            return flagged_share_at_limit(**effective_counts(self._tested), limit=limit)
        # In a sample this large, only the audits' error is left.
        size = 10**7

        def is_over(flagged: int) -> bool:
            found = self.correct(Flags(flagged, 0, size, design_effect=1))
            return found.low > limit or found.contradiction == "too_many"

        return bisect_left(range(size), True, key=is_over) / size

    def expected_flags(self, failures: float, good: float) -> float:
        if self.audits:
            caught, false_alarms = carried_errors([audit.counts() for audit in self.audits])
        else:
            test = self._tested
            caught, false_alarms = test.catches_rate, test.false_alarms / test.good
        return failures * caught + good * false_alarms

    def as_counts(self) -> dict[str, float]:
        """As if from a test, for planning. Audits that met only one class have 0 of the other."""
        if not self.audits:
            return effective_counts(self._tested)
        failures = sum(s.failures for audit in self.audits for s in audit.strata)
        good = sum(audit.labelled for audit in self.audits) - failures
        caught, agreed = self.expected_flags(failures, 0), good - self.expected_flags(0, good)
        return {
            "caught": min(caught, failures),
            "failures": failures,
            "agreed": max(agreed, 0),
            "good": good,
        }

    @property
    def _tested(self) -> FinalTest:
        assert self.test is not None, "error rates come from a test or from audits"
        return self.test


def error_rates_for(
    project: ProjectFolder,
    mode: str,
    fingerprint: str,
    test: FinalTest | None,
    traffic: Traffic | None = None,
) -> ErrorRates | None:
    """None when nothing current measures this version. With no `traffic`, for production at large.

    Audits replace the test once they have enough labels, or have shown it to be wrong.
    """
    recent = recent_audits(project, mode, fingerprint, test)
    population = traffic.population if traffic else Population.PRODUCTION
    audits = _to_pool([one for one in recent if one.audit.population == population])
    drifted = bool(test and drift_since(project, test))
    if test is None or drifted:
        if not (audits := audits or _to_pool(recent)):
            return None
    elif not _can_replace_test(audits, traffic):
        audits = []
    rates = ErrorRates(test, tuple(audits), drifted)
    return _compared(project, rates, traffic) if traffic else rates


def _can_replace_test(audits: Sequence[AuditResult], traffic: Traffic | None) -> bool:
    """An audit that found almost no failures cannot tell the judge from chance."""
    if sum(one.labelled for one in audits) < LABELS_TO_REPLACE_TEST:
        return False
    if traffic is None:
        return beats_chance([audit.counts() for audit in audits])
    found = corrected_by_audits(audits, traffic.flags)
    return bool(found.contradiction) or (found.low, found.high) != (0, 1)


def _compared(project: ProjectFolder, rates: ErrorRates, traffic: Traffic) -> ErrorRates:
    found = rates.correct(traffic.flags)
    if rates.audits:
        # An audit's error rates are those of its whole sample, most of which has no label. No
        # kind's share moves further than the failure rate does, unless the mix moves.
        flagged, rest = judged_traits(project, [one.audit for one in rates.audits])
        mixes = [mix_of([], flagged + rest)] if flagged or rest else []
        ends = (0.0, 0.0)
        slack = abs(found.rate - carried_base([one.counts() for one in rates.audits]))
    else:
        mixes = [mix for mix in mixes_behind(project, rates._tested) if mix]
        ends, slack = (found.low, found.high), 0.0
    if not mixes or not any(sample := judged_traits(project, traffic.runs)):
        return rates
    effect = traffic.flags.design_effect
    moved = moved_kind(
        combined(mixes), *sample, failure_rates=ends, slack=slack, design_effect=effect
    )
    return replace(rates, mix_compared=True, moved=moved)


def recent_audits(
    project: ProjectFolder, mode: str, fingerprint: str, test: FinalTest | None
) -> list[AuditResult]:
    """The version's audits that may stand in for its test, oldest first."""
    return [
        result
        for result in fullest(audit_results(project, mode, fingerprint=fingerprint))
        if now() - result.audit.drawn_at <= RECENT and (test is None or _may_follow(test, result))
    ]


def _may_follow(test: FinalTest, result: AuditResult) -> bool:
    if test.reported_models and not {*result.audit.reported_models} <= {*test.reported_models}:
        return False
    # Where the two differ, the newer one stands.
    return result.audit.drawn_at > test.finished_at or not drift_between(test, result)


def _to_pool(audits: Sequence[AuditResult]) -> list[AuditResult]:
    """The newest audit that is well under way, and those drawn shortly before it."""
    usable = [one for one in audits if one.is_headline] or list(audits)
    near = [a for a in usable if usable[-1].audit.drawn_at - a.audit.drawn_at <= POOLED_WITHIN]
    # Audits of overlapping samples draw the same traces, and a label must not count twice.
    pooled: list[AuditResult] = []
    for one in sorted(near, key=lambda one: -one.labelled):
        if all(one.trace_ids.isdisjoint(other.trace_ids) for other in pooled):
            pooled.append(one)
    return sorted(pooled, key=lambda one: one.audit.drawn_at)
