"""Which error rates hold for a judge version on some traffic, and where they come from."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache, partial
from itertools import chain

from truerate.audits import AuditResult, audit_by_part, audit_results, fullest, rows_by_part
from truerate.estimates.correction import (
    Corrected,
    Flags,
    corrected_by_audits,
    corrected_by_test,
    effective_counts,
    readings_of,
    why_unusable,
)
from truerate.estimates.tables import Basis
from truerate.judges import find_run
from truerate.labels import TEST_LABELS_A_CLASS
from truerate.project_folder import ProjectFolder
from truerate.samples import (
    SAMPLES,
    PartOf,
    Population,
    condition_in,
    fields_of_samples,
    judged_rows,
    meeting,
    samples_meeting,
    unheld_fields,
)
from truerate.stats import (
    Difference,
    Mix,
    Move,
    Traits,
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
from truerate.traces import Trace
from truerate.validation import (
    Agreement,
    FinalTest,
    JudgedRun,
    SampleRun,
    drift_between,
    drift_since,
    judged_traits,
    judged_traits_by_part,
    measure_agreement,
    mix_of_traces,
    mixes_behind,
    tested_traces,
)
from truerate.values import now

RECENT = timedelta(days=90)
# Audits further apart than this may have measured different errors, and pooling would hide it.
POOLED_WITHIN = timedelta(days=30)
LABELS_TO_REPLACE_TEST = 50
# Those of the flagged traces, and those of the rest.
_Traits = tuple[list[Traits], list[Traits]]


@dataclass(frozen=True)
class Traffic:
    """The judged samples that a question is about, and their flags."""

    runs: Sequence[JudgedRun]
    flags: Flags
    population: Population = Population.PRODUCTION
    # What its traces had to meet.
    condition: str | None = None


@dataclass(frozen=True)
class ErrorRates:
    """Those that the audits measured or, where there are none, the test's.

    A part of the traffic may have neither, and then has no rate.
    """

    test: FinalTest | None
    audits: tuple[AuditResult, ...]
    # An audit has shown that the test no longer describes the judge.
    drifted: bool
    # Whether the traffic's mix was compared with theirs. If a kind has moved, they do not hold.
    mix_compared: bool = False
    moved: Move | None = None
    too_few_labels: bool = False
    # The whole test stands in for a part, as nothing says which of its traces are in that part.
    borrowed: bool = False

    @property
    def basis(self) -> Basis:
        return Basis.RECENT_AUDITS if self.audits else Basis.FINAL_TEST

    @property
    def labels(self) -> int:
        if self.audits or not self.test:
            return sum(one.labelled for one in self.audits)
        return self.test.failures + self.test.good

    @property
    def measured(self) -> AuditResult | FinalTest | None:
        """What gives the two numbers: of several audits, the largest."""
        return max(self.audits, key=lambda one: one.labelled, default=None) or self.test

    def correct(self, flags: Flags) -> Corrected:
        if self.too_few_labels:
            return Corrected(flags.flagged / flags.sampled, 0, 1, "too_few_labels")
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
    recent = _standing_for(project, recent_audits(project, mode, fingerprint, test), traffic)
    where = _part_named_by(traffic)
    if traffic and where and _can_tell(project, test, recent, where):
        parts = error_rates_by_part(
            project, mode, fingerprint, test, {True: traffic}, lambda _: True
        )
        return parts[True]
    if where:
        recent = [one for one in recent if one.audit.population == Population.PART] or recent
    rates = _chosen(test, recent, bool(test and drift_since(project, test)), traffic)
    if not (rates and traffic):
        return rates
    rates = replace(rates, borrowed=bool(where) and not rates.audits)
    if rates.audits:
        mixes = _audited_mix(judged_traits(project, [one.audit for one in rates.audits]))
    else:
        mixes = [mix for mix in mixes_behind(project, rates._tested) if mix]
    return _compared(rates, traffic, mixes, lambda: judged_traits(project, traffic.runs))


def error_rates_by_part(
    project: ProjectFolder,
    mode: str,
    fingerprint: str,
    test: FinalTest | None,
    traffic: Mapping[Hashable, Traffic],
    part_of: PartOf,
) -> dict[Hashable, ErrorRates]:
    """By the same rule, from only those labels of the test and the audits that lie in each part.

    A judge errs differently on different traffic, so the whole test's numbers never stand in.
    """
    if not traffic:
        return {}
    first = next(iter(traffic.values()))
    where, in_test = _part_named_by(first), part_of
    part_of = meeting(project, where, part_of)
    recent = _standing_for(project, recent_audits(project, mode, fingerprint, test), first)
    if where and _can_tell(project, test, recent, where):
        in_test = part_of
    audits = [_by_part(project, one, part_of) for one in recent]
    tested = defaultdict(list)
    for trace, judged in tested_traces(project, test) if test else ():
        tested[in_test(trace)].append((trace, judged))
    drifted, found = bool(test and drift_since(project, test)), {}
    own_runs = [SampleRun(one.sample_id, one.run_id) for one in first.runs]
    traits = cache(lambda *runs: judged_traits_by_part(project, runs, part_of))
    for part, own in traffic.items():
        measured = None
        if test and tested[part] and not drifted:
            measured = test.model_copy(update=vars(measure_agreement(j for _, j in tested[part])))
        usable = measured if measured and can_correct_a_part(measured) else None
        rates = _chosen(usable, [one[part] for one in audits if part in one], drifted, own)
        if rates is None or (rates.audits and not _say_something(rates.audits, own)):
            found[part] = ErrorRates(measured, (), drifted, too_few_labels=True)
            continue
        if rates.audits:
            runs = (SampleRun(one.audit.sample_id, one.audit.run_id) for one in rates.audits)
            mixes = _audited_mix(traits(*runs)[part])
        else:
            mixes = [mix_of_traces(project, tested[part])]
        found[part] = _compared(rates, own, mixes, partial(lambda at: traits(*own_runs)[at], part))
    return found


def can_correct_a_part(measured: Agreement) -> bool:
    """Its labels must be enough for a final test of their own."""
    fewest = min(measured.failures, measured.good)
    return fewest >= TEST_LABELS_A_CLASS and not why_unusable(measured)


def _part_named_by(traffic: Traffic | None) -> str | None:
    """A monitor's condition only says what its traffic is."""
    return traffic.condition if traffic and traffic.population == Population.PART else None


def _can_tell(
    project: ProjectFolder, test: FinalTest | None, recent: Sequence[AuditResult], where: str
) -> bool:
    """Whether the condition picks a part of the labels: `env = prod` cannot if none has `env`."""
    if test is None:
        return True
    names = condition_in(project, where).fields
    traces: Iterable[Trace] = [trace for trace, _ in tested_traces(project, test)]
    if not traces:
        return True
    audits = [one for one in recent if one.audit.population == Population.PRODUCTION]
    if sum(one.labelled for one in audits) >= LABELS_TO_REPLACE_TEST or drift_since(project, test):
        ids = [one.audit.sample_id for one in audits]
        traces = chain(traces, fields_of_samples(project, ids, names))
    return len(unheld_fields(project, traces, names)[0]) < len(names)


def _standing_for(
    project: ProjectFolder, audits: Sequence[AuditResult], traffic: Traffic | None
) -> list[AuditResult]:
    """The audit of a part speaks only for traffic that meets the same condition."""
    where = _part_named_by(traffic)
    same = samples_meeting(project, where) if where else ()
    return [a for a in audits if a.audit.population != Population.PART or a.audit.sample_id in same]


def _by_part(
    project: ProjectFolder, result: AuditResult, part_of: PartOf
) -> dict[Hashable, AuditResult]:
    (sample,) = project.store.find(SAMPLES, sample_id=result.audit.sample_id)
    if (run := find_run(project, result.audit.run_id)) is None:
        return {}
    return audit_by_part(result, rows_by_part(judged_rows(project, [(sample, run)]), part_of))


def _chosen(
    test: FinalTest | None, recent: Sequence[AuditResult], drifted: bool, traffic: Traffic | None
) -> ErrorRates | None:
    population = traffic.population if traffic else Population.PRODUCTION
    alike = (population, Population.PRODUCTION) if _part_named_by(traffic) else (population,)
    audits = _to_pool([one for one in recent if one.audit.population in alike])
    if test is None or drifted:
        if not (audits := audits or _to_pool(recent)):
            return None
    elif not _can_replace_test(audits, traffic):
        audits = []
    return ErrorRates(test, tuple(audits), drifted)


def _can_replace_test(audits: Sequence[AuditResult], traffic: Traffic | None) -> bool:
    """An audit that found almost no failures cannot tell the judge from chance."""
    if sum(one.labelled for one in audits) < LABELS_TO_REPLACE_TEST:
        return False
    if traffic is None:
        return beats_chance([audit.counts() for audit in audits])
    return _say_something(audits, traffic)


def _say_something(audits: Sequence[AuditResult], traffic: Traffic) -> bool:
    found = corrected_by_audits(audits, traffic.flags)
    return bool(found.contradiction) or (found.low, found.high) != (0, 1)


def _audited_mix(traits: _Traits) -> list[Mix]:
    """An audit's error rates are those of its whole sample, most of which has no label."""
    return [mix_of([], traits[0] + traits[1])] if any(traits) else []


def _compared(
    rates: ErrorRates, traffic: Traffic, mixes: Sequence[Mix], sampled: Callable[[], _Traits]
) -> ErrorRates:
    found = rates.correct(traffic.flags)
    if rates.audits:
        # No kind's share moves further than the failure rate does, unless the mix moves.
        ends = (0.0, 0.0)
        slack = abs(found.rate - carried_base([one.counts() for one in rates.audits]))
    else:
        ends, slack = (found.low, found.high), 0.0
    if not mixes or not any(sample := sampled()):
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
