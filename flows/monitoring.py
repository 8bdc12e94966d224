"""A monitor: sample each window that is due, judge it, store the rates, and raise alerts."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from truerate.flows.dag import dag
from truerate.judges import Limits
from truerate.monitors import (
    MonitorRun,
    Stops,
    Watched,
    Window,
    WindowResult,
    alerts_since,
    describe_window,
    judges_of,
    monitor_name,
    only_run,
    refuse_missing_store,
    still_stands,
    window_result,
    windows_between,
    windows_due,
)
from truerate.project_folder import ProjectFolder
from truerate.projects import open_project
from truerate.samples import Sample
from truerate.tasks.exporting import export_after_run
from truerate.tasks.judging import judge_sample
from truerate.tasks.monitoring import (
    announce_alerts,
    check_drift,
    check_windows,
    choose_version,
    open_or_alert,
    record_window,
    sample_window,
)
from truerate.values import now
from truerate.watching import watcher
from truerate.wording import counted


@dag
def monitor(
    project_dir: str,
    name: str | None = None,
    moment: datetime | None = None,
    limits: Limits | None = None,
) -> MonitorRun:
    """Measure the newest window to have closed by `moment` (UTC), and any that were missed."""
    began, project = now(), open_or_alert(project_dir)
    name, moment = monitor_name(project, name), moment or began
    refuse_missing_store(project)
    with only_run(project, name):
        stops, judges = Stops(project, name), judges_of(project, name)
        versions = _choose_versions(project, judges, stops)
        due = {one.judge: windows_due(project, name, one.judge, moment) for one in versions}
        results = _measure(project, name, versions, due, stops, limits)
        for watched in versions:
            check_windows(project, name, watched)
            if watched.judge not in stops.errors:
                with stops.catch(watched.judge):
                    check_drift(project, name, watched, limits, moment)
        stops.record(judges)
        announce_alerts(project)
        export_after_run(project, name)
    stops.raise_first()
    return MonitorRun(windows=results, alerts=alerts_since(project, name, began))


@dag
def backfill(
    project_dir: str,
    name: str,
    since: datetime,
    until: datetime | None = None,
    limits: Limits | None = None,
) -> MonitorRun:
    """Draw past windows again, to fill in missed ones and late traces. It raises no alert."""
    project = open_project(project_dir)
    name = monitor_name(project, name)
    refuse_missing_store(project)
    windows = windows_between(project, name, since, until or now())
    with only_run(project, name):
        stops = Stops(project, name)
        versions = _choose_versions(project, judges_of(project, name), stops)
        if most := len(windows) * len(versions) * project.settings.monitors[name].sample:
            watcher().note(f"{counted(len(windows), 'window')}: at most {most:,} new verdicts.")
        due = {watched.judge: windows for watched in versions}
        results = _measure(project, name, versions, due, stops, limits)
        export_after_run(project, name)
    stops.raise_first()
    return MonitorRun(windows=results, alerts=[])


def _choose_versions(project: ProjectFolder, judges: Sequence[str], stops: Stops) -> list[Watched]:
    versions = []
    for judge in judges:
        with stops.catch(judge):
            versions.append(choose_version(project, judge))
    return versions


def _measure(
    project: ProjectFolder,
    name: str,
    versions: Sequence[Watched],
    due: Mapping[str, Sequence[Window]],
    stops: Stops,
    limits: Limits | None,
) -> list[WindowResult]:
    """Newest first, so that a window that cannot be read holds up none after it."""
    modes = {watched.test.mode for watched in versions}
    results = []
    with stops.catch(None):
        for window in sorted(set().union(*due.values()), reverse=True):
            wanted = [w for w in versions if window in due[w.judge] and w.judge not in stops.errors]
            if not wanted:
                continue
            sample = sample_window(project, name, window, modes)
            for watched in wanted:
                with stops.catch(watched.judge):
                    results.append(_judge_window(project, name, watched, window, sample, limits))
    return results


def _judge_window(
    project: ProjectFolder,
    name: str,
    watched: Watched,
    window: Window,
    sample: Sample,
    limits: Limits | None,
) -> WindowResult:
    known = window_result(project, name, watched.judge, window)
    if known and still_stands(project, known, sample):
        watcher().note(f"{describe_window(known)} The source has nothing new for it.")
        return known
    run = None
    if sample.size:
        run = judge_sample(project, watched.judge, watched.version, watched.test, sample, limits)
    result = record_window(project, name, watched, window, sample, run)
    watcher().note(describe_window(result))
    return result
