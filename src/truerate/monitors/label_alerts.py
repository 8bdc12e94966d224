"""Alerts that rest on people's labels, and the labels that an alert asks for."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from truerate.audits import AuditResult, WeeklyLabels, audit_results, draw_audit, weekly_labels
from truerate.estimates import Flags, current_error_rates, describe_rate
from truerate.labels import Queue, queued_traces
from truerate.models import CallOptions
from truerate.monitors.episodes import Subject
from truerate.monitors.history import WindowResult, windows_of, without_overlap
from truerate.monitors.period_samples import sample_of_windows
from truerate.monitors.pinning import Watched
from truerate.monitors.tables import AlertKind, AlertTurn
from truerate.project_folder import ProjectFolder
from truerate.samples import judge_sample
from truerate.stats import (
    FOUR_WEEKS,
    LONGEST_LOOK,
    NEARLY_A_WEEK,
    WEEK,
    Batch,
    Finding,
    catches_again,
    misses_failures,
    over_limit,
    plan_margin,
)
from truerate.steps import advise, step
from truerate.watching import watcher
from truerate.wording import counted, days, listed, percent, rate_with_range

# Enough for an audit's error rates to replace the test's, and no more than a few hours' work.
FEWEST_TO_SETTLE, MOST_TO_SETTLE = 60, 300
# The margin to aim for, as a share of how far over the limit the rate seems to be.
_MARGIN = 0.6
_LABEL = step("label", queue=Queue.AUDIT)


def check_labels(project: ProjectFolder, name: str, versions: Sequence[Watched]) -> None:
    for watched in versions:
        labels = weekly_labels(project, name, watched.judge, LONGEST_LOOK + 2 * WEEK)
        if labels:
            over = _subject(project, AlertKind.OVER_LIMIT, name, watched)
            _check_limit(over, watched, labels)
            _check_misses(replace(over, kind=AlertKind.JUDGE_MISSES), watched, labels)


def labels_say_over(project: ProjectFolder, name: str, judge: str, limit: float) -> bool:
    """Few flags do not end `over_limit` while people find failures that the judge does not."""
    labels = weekly_labels(project, name, judge)
    return bool(labels and labels.is_headline and labels.period.rate()[0] > limit)


def _subject(project: ProjectFolder, kind: AlertKind, name: str, watched: Watched) -> Subject:
    return Subject(project, kind, name, watched.judge, watched.version.fingerprint)


def _check_limit(subject: Subject, watched: Watched, labels: WeeklyLabels) -> None:
    limit = subject.project.settings.monitors[labels.monitor].limit_for(watched.judge)
    if limit is None or subject.is_open():
        return
    as_of, doubt = labels.batches[-1].until, replace(subject, kind=AlertKind.LIMIT_IN_DOUBT)
    over = f"The failure rate in {labels.monitor} is over its limit of {percent(limit)}."
    if found := over_limit(_since_last_turn(subject, labels.batches), limit):
        rate = describe_rate(found.rate, found.low, found.high)
        subject.start(f"{over} {_from(found)} put it at {rate}.", as_of, found.span.since)
    elif asked := _open_turn(doubt):
        audit = _audit_since(doubt, watched, asked)
        # One look, when it is finished: looking after each label would find a chance excess.
        if audit and not audit.to_label and audit.rate and audit.rate.low > limit:
            rate = describe_rate(audit.rate.rate, audit.rate.low, audit.rate.high)
            text = f"{over} An audit of {counted(audit.labelled, 'label')} put it at {rate}."
            subject.start(text, as_of, asked.began_at)
    if subject.is_open():
        doubt.end_if_open("Labels show that the rate is over the limit.", as_of)


def _check_misses(subject: Subject, watched: Watched, labels: WeeklyLabels) -> None:
    tested, as_of = watched.test.catches, labels.batches[-1].until
    own = [
        batch
        for batch, audit in zip(labels.batches, labels.audits, strict=True)
        if audit.fingerprint == watched.version.fingerprint
    ]
    if subject.is_open():
        if catches_again(_since_last_turn(subject, own), tested.low):
            subject.end("It catches as many failures as its final test allows.", as_of)
    elif found := misses_failures(_since_last_turn(subject, own), tested.low):
        caught = rate_with_range(found.rate, found.low, found.high)
        text = (
            f"People are finding failures in {labels.monitor} that {watched.judge} misses. "
            f"{_from(found)} show it catching {caught}, "
            f"against {percent(tested.rate)} in its final test. Its corrected rates are too low; "
            "the rate from the weekly labels still holds."
        )
        steps = step("tune", judge=watched.judge), step("disagreements", judge=watched.judge)
        subject.start(advise(text, *steps), as_of, found.span.since)


def _since_last_turn(subject: Subject, batches: Sequence[Batch]) -> list[Batch]:
    last = subject.last_turn()
    return [one for one in batches if last is None or one.until > last.as_of]


def _from(found: Finding) -> str:
    return f"{counted(found.labels, 'weekly label')} on the traffic of {days(*found.span)}"


def _open_turn(subject: Subject) -> AlertTurn | None:
    return subject.last_turn() if subject.is_open() else None


def _audit_since(doubt: Subject, watched: Watched, asked: AlertTurn) -> AuditResult | None:
    """The first audit of the monitor's traffic to be drawn since the doubt was raised."""
    audits = audit_results(
        doubt.project, watched.test.mode, judge=watched.judge, source=str(doubt.monitor)
    )
    return next((one for one in audits if one.audit.drawn_at >= asked.raised_at), None)


def windows_in_doubt(project: ProjectFolder, name: str, watched: Watched) -> list[WindowResult]:
    """Those of an open `limit_in_doubt` for which no labels have been drawn yet."""
    doubt = _subject(project, AlertKind.LIMIT_IN_DOUBT, name, watched)
    asked = _open_turn(doubt)
    if not (asked and project.settings.monitors[name].labels) or _audit_since(
        doubt, watched, asked
    ):
        return []
    judged = without_overlap([w for w in windows_of(project, name, watched.judge) if w.sampled])
    since = max(asked.began_at or datetime.min, judged[-1].window_end - FOUR_WEEKS)
    return [one for one in judged if one.window_end > since]


def draw_to_settle(
    project: ProjectFolder, watched: Watched, windows: Sequence[WindowResult], options: CallOptions
) -> None:
    """An audit of these windows, as large as it takes to tell their rate from the limit."""
    judge, test = watched.judge, watched.test
    sample = sample_of_windows(project, windows)
    run = judge_sample(project, judge, watched.version, sample, options, test.reported_models)
    rates = current_error_rates(project, judge, test.mode, test.fingerprint, test)
    rate = min(0.95, rates.correct(Flags(run.flagged, run.no_verdict, run.traces, 1.0)).rate)
    excess = rate - (project.settings.monitors[windows[0].monitor].limit_for(judge) or 0)
    margin = max(_MARGIN * excess, 0.005)
    counts = rates.as_counts()
    plan = plan_margin(**counts, rate=max(rate, 0.01), margin=margin, test_effects=(1, 1)).by_audit
    labels = min(max(plan.labels if plan else MOST_TO_SETTLE, FEWEST_TO_SETTLE), MOST_TO_SETTLE)
    audit = draw_audit(project, judge, sample, run, labels)
    text = f"Drew {counted(audit.drawn, 'trace')} whose labels should settle whether it is over."
    watcher().note(advise(text, _LABEL))


def remind(project: ProjectFolder, name: str, versions: Sequence[Watched]) -> None:
    """A week after the first draw or the last reminder, if traces are waiting."""
    query = "SELECT min(since), max(until) FROM {stored.weekly_parts} WHERE monitor = $name"
    ((first, newest),) = project.store.tuples(query, name=name)
    if first is None or not project.settings.monitors[name].labels:
        return
    subject = Subject(project, AlertKind.LABELS_DUE, name, None)
    last = subject.last_turn()
    if newest - (last.as_of if last else first) < NEARLY_A_WEEK:
        return
    modes = {watched.test.mode for watched in versions}
    queues = (queued_traces(project, mode, Queue.AUDIT, 10**9) for mode in modes)
    if waiting := {one.trace_id for queue in queues for one in queue}:
        every = (weekly_labels(project, name, watched.judge) for watched in versions)
        gaps = sorted({gap for labels in every if labels for gap in labels.period.unlabelled})
        text = f"The rate of {name} is waiting for labels on {counted(len(waiting), 'trace')}."
        if gaps:
            text += f" There are none yet for {listed([days(*gap) for gap in gaps])}."
        subject.start(advise(text, _LABEL), newest)
