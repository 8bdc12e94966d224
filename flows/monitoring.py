"""A monitor: sample each window that is due, judge it, store the rates, and raise alerts."""

from datetime import datetime
from pathlib import Path

from truerate.judges import Limits
from truerate.monitors import MonitorRun, running, running_as_due
from truerate.projects import open_project
from truerate.tasks.monitoring import (
    announce_alerts,
    check_drift,
    check_windows,
    choose_versions,
    measure_windows,
    read_settings,
    refresh_export,
    slice_weeks,
)
from truerate.tasks.options import flow
from truerate.tasks.weekly_labels import ask_for_labels, check_labels, draw_weekly_labels


@flow
def monitor(
    project_dir: str | Path,
    name: str | None = None,
    moment: datetime | None = None,
    limits: Limits | None = None,
) -> MonitorRun:
    """Measure the newest window to have closed by `moment` (UTC), and any that were missed."""
    with running_as_due(read_settings(project_dir), name, moment) as run:
        versions = choose_versions(run)
        windows = measure_windows(run, run.due_by(versions, moment), limits)
        draw_weekly_labels(run, moment)
        check_labels(run, versions)
        check_windows(run, versions)
        ask_for_labels(run, versions, limits)
        check_drift(run, versions, moment, limits)
        announce_alerts(run)
        slice_weeks(run, versions)
        refresh_export(run)
    return MonitorRun(windows=windows, alerts=run.new_alerts())


@flow
def backfill(
    project_dir: str | Path,
    name: str | None,
    since: datetime,
    until: datetime | None = None,
    limits: Limits | None = None,
) -> MonitorRun:
    """Draw past windows again, to fill in missed ones and late traces. It raises no alert."""
    with running(open_project(project_dir), name) as run:
        versions = choose_versions(run)
        windows = measure_windows(run, run.due_between(versions, since, until), limits)
        draw_weekly_labels(run)
        slice_weeks(run, versions)
        refresh_export(run)
    return MonitorRun(windows=windows, alerts=[])
