"""A side's rate from labels drawn from its own traffic. It assumes nothing of the judge."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from math import sqrt
from typing import NamedTuple

from truerate.audits import AuditResult, DrawnLabel, audit_results, drawn_labels, weekly_labels
from truerate.estimates.differences.question import JudgedSample, Sides
from truerate.estimates.differences.side_traces import (
    IN_DOUBT,
    NEARLY_ALL,
    SideTrace,
    by_sample,
    flags_of,
    group_size,
    labelled_share,
    traces_in,
    traffic_of,
    unjudged_part,
)
from truerate.estimates.differences.tables import SideBasis
from truerate.project_folder import ProjectFolder
from truerate.samples import SAMPLES
from truerate.stats import (
    Batch,
    Drawn,
    Failing,
    Period,
    SideRate,
    Tier,
    labelled_rate,
    likeness,
)
from truerate.values import PassFail

_TIERS = {PassFail.PASS: Tier.PASSED, None: Tier.NO_VERDICT, PassFail.FAIL: Tier.FLAGGED}
# Batches of one span are pooled. Only weekly labels need their weeks kept apart.
_ONE_SPAN = (datetime.min, datetime.min + timedelta(days=1))


class Measured(NamedTuple):
    rate: SideRate
    basis: SideBasis
    labels: int


class Reached(NamedTuple):
    """A drawn trace that reviewers have come to."""

    sample_id: str
    trace_id: str
    chance: float
    label: Failing


def failing(drawn: DrawnLabel) -> Failing:
    if drawn.label is None:
        return IN_DOUBT
    fails = float(drawn.label == PassFail.FAIL)
    return Failing(0, fails, 1) if drawn.relabelled else Failing(fails, fails, fails)


def rate_from_own_labels(
    project: ProjectFolder,
    sides: Sides,
    at: int,
    traces: Sequence[SideTrace],
    drawn_for_it: Sequence[Reached],
) -> Measured | None:
    """From whichever source holds the most labels. Sources overlap, so they are never added."""
    ids = {one.sample_id for one in sides.samples[at]}
    unreadable = sum(s.unreadable for s in project.store.find(SAMPLES) if s.sample_id in ids)
    share = labelled_share(traces)
    whole = None
    if share >= NEARLY_ALL:
        every = [Reached(t.sample_id, t.trace_id, 1, t.label or IN_DOUBT) for t in traces]
        unsorted = [replace(one, judged=True, verdict=None) for one in traces]
        whole = _measured(_batches(unsorted, every), SideBasis.ALL_LABELLED, unreadable)
        if share == 1:
            return whole
    found = []
    if drawn_for_it:
        found.append(_measured(_batches(traces, drawn_for_it), SideBasis.OWN_AUDIT, unreadable))
    if not any(sides.unpaired):
        mode = project.judge(sides.question.judge).mode
        audits = [one for one in audit_results(project, mode) if one.rate]
        found += (_from_audit(project, sides, at, traces, one, unreadable) for one in audits)
        if sides.are_windows:
            found.append(_from_windows(project, sides, at, traces, audits))
    most = max(filter(None, found), key=lambda one: one.labels, default=None)
    choices = filter(None, (whole, most))
    return min(choices, key=lambda one: one.rate.high - one.rate.low, default=None)


def _measured(batches: Sequence[Batch], basis: SideBasis, unseen: float) -> Measured | None:
    """The range covers `unseen` traffic, from which no label could be drawn, both ways."""
    if not (labels := Period(batches, ()).labelled):
        return None
    first = replace(batches[0], unreadable=batches[0].unreadable + unseen)
    return Measured(labelled_rate(Period([first, *batches[1:]], ())), basis, labels)


def _batches(traces: Sequence[SideTrace], reached: Iterable[Reached]) -> list[Batch]:
    known = {(one.sample_id, one.trace_id): one for one in traces if one.judged}
    drawn, outcomes = defaultdict(list), []
    for sample_id, trace_id, chance, label in reached:
        if trace := known.get((sample_id, trace_id)):
            may_fail, may_pass = label.most > 0, label.least < 1
            tier = _TIERS[trace.verdict]
            drawn[sample_id].append(Drawn(tier, chance, may_fail, may_pass, label.guess))
            outcomes.append((trace.group, label.guess > 0))
    effect = 1 + likeness(outcomes) * (group_size((t.group, t.copy) for t in traces) - 1)
    return [_batch(own, drawn[sample_id], effect) for sample_id, own in by_sample(traces).items()]


def _batch(traces: Sequence[SideTrace], drawn: Sequence[Drawn], effect: float) -> Batch:
    sizes: dict[Tier, float] = defaultdict(float)
    for one in traces:
        if one.judged:
            sizes[_TIERS[one.verdict]] += one.stands_for
    if sizes.keys() - {Tier.NO_VERDICT} and (flags := flags_of(traces)):
        effect = max(effect, sum(sizes.values()) / flags.sampled)
    return Batch(
        *_ONE_SPAN, traces[0].sample_weight, dict(sizes), drawn, effect, unjudged_part(traces)
    )


def _reached_in(result: AuditResult) -> Iterator[Reached]:
    audit, counts = result.audit, Counter(one.stratum for one in result.counted)
    for one in result.counted:
        chance = counts[one.stratum] / audit.stratum_sizes[one.stratum]
        yield Reached(audit.sample_id, one.sample_trace_id, chance, failing(one))


def _side_in(
    project: ProjectFolder, sides: Sides, at: int, sample_id: str, run_id: str
) -> list[SideTrace]:
    """The side's traces in another sample, or as another run judged them."""
    asked, sample = sides.question, JudgedSample(sample_id=sample_id, run_id=run_id)
    return traces_in(project, asked, [sample], at)


def _from_audit(
    project: ProjectFolder,
    sides: Sides,
    at: int,
    traces: Sequence[SideTrace],
    result: AuditResult,
    unreadable: float,
) -> Measured | None:
    """An audit of another sample counts if both were drawn from the same traffic.

    Samples are drawn in one order, so the smaller of two such samples lies inside the larger.
    """
    if {one.sample_trace_id for one in result.counted}.isdisjoint(t.trace_id for t in traces):
        return None
    if not (theirs := _side_in(project, sides, at, result.audit.sample_id, result.audit.run_id)):
        return None
    (sample,), own = (
        project.store.find(SAMPLES, sample_id=result.audit.sample_id),
        sides.samples[at],
    )
    same_period = sides.are_windows and (sample.source, sample.window_start, sample.window_end) == (
        sides.source,
        own[0].start,
        own[-1].end,
    )
    smaller, larger = sorted(({t.content_hash for t in one} for one in (traces, theirs)), key=len)
    chance_error = sqrt(sum(one.weight * (one.weight - 1) for one in (*traces, *theirs)))
    gap = max(0.0, abs(traffic_of(traces) - traffic_of(theirs)) - 3 * chance_error)
    inside = len(smaller & larger) / len(smaller)
    if not (same_period or inside >= NEARLY_ALL) or gap > (1 - NEARLY_ALL) * traffic_of(traces):
        return None
    return _measured(_batches(theirs, _reached_in(result)), SideBasis.OWN_AUDIT, unreadable + gap)


def _from_windows(
    project: ProjectFolder,
    sides: Sides,
    at: int,
    traces: Sequence[SideTrace],
    audits: Sequence[AuditResult],
) -> Measured | None:
    """Each window by its own audit or else by its weekly labels, if nearly all have one of them."""
    own, fullest = by_sample(traces), {}
    for result in sorted(audits, key=lambda one: one.labelled):
        fullest[result.audit.sample_id] = result
    weekly = _weekly_batches(project, sides, at, own)
    batches, unseen, basis = [], 0.0, SideBasis.OWN_AUDIT
    for window in sides.samples[at]:
        found, audit = weekly.get(window.end, []), fullest.get(window.sample_id)
        if audit and audit.labelled > Period(found, ()).labelled:
            theirs = _side_in(project, sides, at, window.sample_id, audit.audit.run_id)
            found = _batches(theirs, _reached_in(audit)) if theirs else []
            found = [replace(one, since=window.start, until=window.end) for one in found]  # type: ignore[arg-type]
        elif found:
            basis = SideBasis.WEEKLY_LABELS
        else:
            unseen += traffic_of(own.get(window.sample_id, ()))
        batches += found
    return (
        None
        if unseen > (1 - NEARLY_ALL) * traffic_of(traces)
        else _measured(batches, basis, unseen)
    )


def _weekly_batches(
    project: ProjectFolder, sides: Sides, at: int, own: dict[str, list[SideTrace]]
) -> dict[datetime | None, list[Batch]]:
    """By the end of their window."""
    asked, windows = sides.question, sides.samples[at]
    query = "SELECT max(until) - $start FROM {stored.weekly_parts} WHERE monitor = $monitor"
    reach = project.store.value(query, start=windows[0].start, monitor=sides.source)
    weekly = reach and weekly_labels(project, sides.source or "", asked.judge, reach)
    if not weekly or not any(one.labelled for one in weekly.batches):
        return {}
    ends, runs = {one.end for one in windows}, {one.run_id for one in windows}
    mode, found = project.judge(asked.judge).mode, defaultdict(list)
    labels = drawn_labels(project, mode, [one.audit_id for one in weekly.audits])
    for batch, audit in zip(weekly.batches, weekly.audits, strict=True):
        if audit.window_end not in ends:
            continue
        if not (asked.field or asked.where):
            found[audit.window_end].append(batch)
            continue
        traces = (
            own.get(audit.sample_id, [])
            if audit.run_id in runs
            else _side_in(project, sides, at, audit.sample_id, audit.run_id)
        )
        reached = (
            Reached(audit.sample_id, label.sample_trace_id, drawn.chance, failing(label))
            for drawn, label in zip(batch.drawn, labels[audit.audit_id], strict=True)
            if drawn.reached
        )
        found[audit.window_end] += (
            replace(batch, sizes=part.sizes, drawn=part.drawn, sealed=part.sealed)
            for part in (_batches(traces, reached) if traces else ())
        )
    return dict(found)
