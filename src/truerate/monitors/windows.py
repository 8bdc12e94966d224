"""A monitor's run: which judges and windows are due, and the record of each result."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice, takewhile

from truerate.errors import BadInput, Refused
from truerate.estimates import (
    Basis,
    Estimate,
    audit_step,
    current_error_rates,
    describe_kind,
    describe_rate,
    describe_undecided,
    naming_window,
    source_of,
    unchecked,
)
from truerate.judges import Run
from truerate.labels import Queue, queued_traces
from truerate.monitors.history import WindowResult
from truerate.monitors.pinning import Watched
from truerate.monitors.schedule import Window, closed_windows
from truerate.monitors.tables import WINDOWS, WindowRecord, WindowState
from truerate.project_folder import ProjectFolder, choose_name
from truerate.samples import Sample, likely_failures, sample_groups, sealed_part
from truerate.stats import Stratum, design_effect
from truerate.steps import Advice, Line, Step, advise, prefixed, step
from truerate.store import store_exists
from truerate.validation import known_final_tests
from truerate.values import now
from truerate.wording import counted

MOST_WINDOWS = 10_000
LATE_WITHIN = timedelta(days=7)


def monitor_name(project: ProjectFolder, name: str | None) -> str:
    """The name, checked. With none given, the project's only monitor."""
    known = project.settings.monitors
    if not known:
        raise BadInput(
            f"{project.settings_path} has no monitor. Add one, such as:\n"
            '  [monitors.daily]\n  source = "logs/*.jsonl"\n  schedule = "0 0 * * *"'
        )
    return choose_name("monitor", name, known)


def refuse_missing_store(project: ProjectFolder) -> None:
    """A worker whose volume is not mounted would start a new history on every run, and lose it."""
    if not store_exists(project.data_dir):
        raise Refused(
            "no_store",
            f"{project.data_dir} holds no truerate data, so this run's results would have no "
            "history and could be lost. Point TRUERATE_DATA_DIR at the project's data on a "
            "persistent volume.",
            step("status").to("start a new history here instead"),
        )


def judges_of(project: ProjectFolder, name: str) -> list[str]:
    if listed := project.settings.monitors[name].judges:
        return list(dict.fromkeys(listed))
    tested = [
        judge
        for judge, settings in project.settings.judges.items()
        if any(one.test.judge == judge for one in known_final_tests(project, settings.mode))
    ]
    # With none tested, each judge's own refusal says what to do next.
    return tested or list(project.settings.judges)


def windows_due(project: ProjectFolder, name: str, judge: str, moment: datetime) -> list[Window]:
    """The newest window, then those missed since the monitor first ran this judge."""
    monitor = project.settings.monitors[name]
    newest, *earlier = islice(closed_windows(monitor, moment), 1 + monitor.catch_up)
    query = """SELECT window_start, window_end FROM {stored.windows}
               WHERE monitor = $name AND judge = $judge"""
    recorded = project.store.tuples(query, name=name, judge=judge)
    # A run that recorded nothing has still missed its window.
    query = """SELECT min(window_start) FROM {stored.run_marks}
               WHERE monitor = $name AND list_contains(judges, $judge)"""
    tried = project.store.value(query, name=name, judge=judge) or moment
    began = min((start for start, _ in recorded), default=moment)
    # After a change of schedule, time that an old window covers was not missed.
    return [newest] + [
        window
        for window in earlier
        if (window.end > began or window.start >= tried)
        and not any(start < window.end <= end for start, end in recorded)
    ]


def open_to_late_traces(
    project: ProjectFolder, name: str, judge: str, moment: datetime
) -> dict[Window, int]:
    """Earlier windows that are recent or empty, each with the traces that it was found to hold."""
    monitor = project.settings.monitors[name]
    newest, *earlier = islice(closed_windows(monitor, moment), 1 + monitor.catch_up)
    query = """SELECT window_start, window_end, population_size FROM {_current_windows}
               WHERE monitor = $name AND judge = $judge AND window_end >= $since"""
    since = min([newest, *earlier]).end
    rows = project.store.tuples(query, name=name, judge=judge, since=since)
    held = {Window(start, end): traces for start, end, traces in rows}
    return {
        window: held[window]
        for window in earlier
        if window in held and (newest.start - window.end < LATE_WITHIN or not held[window])
    }


def windows_between(
    project: ProjectFolder, name: str, since: datetime, until: datetime
) -> list[Window]:
    """The closed windows that hold any of that time, newest first."""
    monitor = project.settings.monitors[name]
    closed = closed_windows(monitor, now())
    reached = (w for w in takewhile(lambda w: w.end > since, closed) if w.start < until)
    windows = list(islice(reached, MOST_WINDOWS + 1))
    if not windows:
        raise BadInput(f"No window of {name} has closed within {Window(since, until)}.")
    if len(windows) > MOST_WINDOWS:
        raise BadInput(f"That is over {MOST_WINDOWS:,} windows. Give a later --since.")
    return windows


def window_result(
    project: ProjectFolder, name: str, judge: str, window: Window
) -> WindowResult | None:
    this = "monitor = $name AND judge = $judge AND window_start = $start AND window_end = $end"
    asked = {"name": name, "judge": judge, **vars(window)}
    # The view joins seven tables, and most windows that a run asks about are new.
    if not project.store.value(f"SELECT count(*) FROM {{stored.windows}} WHERE {this}", **asked):
        return None
    return project.store.rows(WindowResult, f"SELECT * FROM {{windows}} WHERE {this}", **asked)[0]


def still_stands(project: ProjectFolder, known: WindowRecord, sample: Sample) -> bool:
    """Whether a new draw adds nothing. Rotated logs and forgotten text must not undo a result."""
    if sample.sample_id == known.sample_id or sample.population_size < known.population_size:
        return True
    query = "SELECT count(content) FROM {stored.sampled_traces} WHERE sample_id = $id"
    return bool(2 * project.store.value(query, id=sample.sample_id) < sample.size)


def record_window(
    project: ProjectFolder,
    name: str,
    watched: Watched,
    window: Window,
    sample: Sample,
    run: Run | None,
    estimate: Estimate | None,
) -> WindowResult:
    state, effect = WindowState.EMPTY, 1.0
    if estimate is not None:
        state, effect = WindowState.ESTIMATED, estimate.design_effect
    elif run is not None:
        state = WindowState.TOO_MANY_NO_VERDICTS
    test, sealed, no_verdict_effect = watched.test, Stratum(0, 0, 0), 1.0
    if run is not None:
        sealed = sealed_part(project, test.mode, sample.sample_id, run.run_id, run.traces)
        groups = ((one.size, one.no_verdict) for one in sample_groups(project, sample, run))
        # One unreadable reply takes its whole batch with it.
        no_verdict_effect = max(design_effect(groups), watched.version.batch)
    sealed_flags = 0.0
    if sealed.size:
        rates = current_error_rates(project, watched.judge, test.mode, test.fingerprint, test)
        failures = likely_failures(sealed)
        sealed_flags = rates.expected_flags(failures, sealed.size - failures)
    record = WindowRecord(
        monitor=name,
        judge=watched.judge,
        window_start=window.start,
        window_end=window.end,
        state=state,
        fingerprint=watched.version.fingerprint,
        pinned=watched.pinned,
        population_size=sample.population_size,
        sampled=run.traces if run else 0,
        flagged=run.flagged if run else 0,
        no_verdict=run.no_verdict if run else 0,
        design_effect=effect,
        no_verdict_design_effect=no_verdict_effect,
        sealed=int(sealed.size),
        sealed_flags=sealed_flags,
        sample_id=sample.sample_id,
        run_id=run.run_id if run else None,
        estimate_id=estimate.estimate_id if estimate else None,
        recorded_at=now(),
        unreadable=sample.unreadable,
    )
    project.store.append(WINDOWS, [record])
    result = window_result(project, name, watched.judge, window)
    assert result is not None
    return result


def audit_of(window: WindowResult) -> Step:
    return audit_step(window.judge, window.sampled, **_named(window))


def unchecked_window(window: WindowResult) -> Advice:
    return unchecked(audit_of(window))


def labelling_of_drawn(project: ProjectFolder, monitor: str | None, judge: str) -> Step | None:
    """While a monitor's weekly labels are waiting, an audit of a window would only add to them."""
    settings = project.settings.monitors.get(monitor or "")
    mode = project.judge(judge).mode
    is_waiting = settings and settings.labels and queued_traces(project, mode, Queue.AUDIT, 1)
    return step("label", queue="audit") if is_waiting else None


def describe_unchecked(project: ProjectFolder, windows: Sequence[WindowResult]) -> Iterator[Advice]:
    """Once for each judge, however many windows one run of a monitor has measured."""
    rated = [one for one in windows if one.rate is not None and one.basis == Basis.FINAL_TEST]
    for judge in dict.fromkeys(one.judge for one in rated):
        own = sorted((one for one in rated if one.judge == judge), key=lambda w: w.window_start)
        monitor, judged = own[0].monitor, sum(one.sampled for one in own)
        period = naming_window(monitor, own[0].window_start, own[-1].window_end)
        check = labelling_of_drawn(project, monitor, judge) or audit_step(judge, judged, **period)
        yield prefixed(f"{judge}, {counted(len(own), 'window')}: ", unchecked(check))


def _named(window: WindowResult) -> dict[str, str]:
    return naming_window(window.monitor, window.window_start, window.window_end)


def describe_window(result: WindowResult) -> Line:
    line = describe_window_alone(result)
    if isinstance(line, str) and result.rate is not None and result.basis == Basis.FINAL_TEST:
        return prefixed(f"{line} ", unchecked_window(result))
    return line


def describe_window_alone(result: WindowResult) -> Line:
    """Without the call for labels to check its rate."""
    heading = f"{result.judge}, {Window(result.window_start, result.window_end)}"
    if result.state == WindowState.EMPTY:
        return f"{heading}: no {'readable ' if result.unreadable else ''}traces, so no rate."
    sampled = f"{result.sampled:,} sampled from {counted(result.population_size, 'trace')}"
    source = source_of(result.basis)
    if result.contradiction and result.moved_kind:
        return advise(
            f"{heading}: no rate, because the mix of traffic has moved since {source}: there are "
            f"far more {describe_kind(result.moved_kind, result.moved_field)}. Flagged "
            f"{result.flagged:,} of {sampled}. Label some of them.",
            audit_of(result),
        )
    if result.contradiction:
        return (
            f"{heading}: no rate, because {result.flagged:,} flagged of {sampled} contradicts "
            f"{source}. The judge errs differently on these traces."
        )
    if result.rate is None or result.low is None or result.high is None:
        return f"{heading}: no rate, because {result.no_verdict:,} of {sampled} got no verdict."
    rate = describe_rate(result.rate, result.low, result.high)
    if result.basis != Basis.FINAL_TEST:
        rate += ", from its audit" if result.basis == Basis.OWN_AUDIT else ", using recent audits"
    line = f"{heading}: true failure rate {rate}. Flagged {result.flagged:,} of {sampled}."
    if result.unreadable:
        line += f" The range covers {counted(result.unreadable, 'unreadable row')} both ways."
    if result.undecided:
        line += f" {describe_undecided(result.undecided)}."
    return line
