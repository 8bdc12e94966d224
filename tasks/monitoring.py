"""The stages of a monitor's run."""

from datetime import datetime
from pathlib import Path

from truerate.errors import BadInput, Incomplete, Refused
from truerate.estimates import record_estimate
from truerate.judges import Limits, Run
from truerate.monitors import (
    Alert,
    Channel,
    Watched,
    Window,
    WindowResult,
    alerts,
    pinning,
    post_to_webhook,
    send_alerts,
    sources,
    stops,
    webhook_is_set,
)
from truerate.monitors import drift_checks as drift
from truerate.monitors import windows as monitors
from truerate.project_folder import ProjectFolder
from truerate.projects import SCHEMA, open_project
from truerate.samples import Sample
from truerate.settings import Settings
from truerate.store import store_exists
from truerate.tasks.artifacts import show_estimate
from truerate.tasks.cluster import calling
from truerate.tasks.stage import on_prefect, stage
from truerate.watching import watcher

choose_version = stage(pinning.watched_version)
sample_window = stage(sources.sample_window)
check_windows = stage(alerts.check_windows)


def open_or_alert(project_dir: str | Path) -> ProjectFolder:
    """Nobody is there to read the error of a scheduled run whose settings have a mistake."""
    try:
        project = open_project(project_dir)
    except BadInput as error:
        # Alerts need only the store, which can be found when the settings cannot be read.
        unread = ProjectFolder(project_dir, SCHEMA, Settings())
        if store_exists(unread.data_dir):
            stops.record_settings(unread, error)
            announce_alerts(unread)
        raise
    stops.record_settings(project, None)
    return project


@stage
def record_window(
    project: ProjectFolder,
    name: str,
    watched: Watched,
    window: Window,
    sample: Sample,
    run: Run | None,
) -> WindowResult:
    estimate = None
    if run is not None:
        try:
            estimate = record_estimate(project, watched.judge, watched.test, sample, run)
        except Refused as refusal:
            # Asking again would change nothing, so that is the window's result.
            if refusal.code != "too_many_no_verdicts":
                raise
        else:
            show_estimate(estimate)
    return monitors.record_window(project, name, watched, window, sample, run, estimate)


@stage
def check_drift(
    project: ProjectFolder, name: str, watched: Watched, limits: Limits | None, moment: datetime
) -> None:
    if size := project.settings.monitors[name].drift_traces:
        with calling(project, watched.judge, limits) as options:
            drift.check_drift(project, watched, size, options, moment)


@stage
def announce_alerts(project: ProjectFolder) -> None:
    if on_prefect.get():
        send_alerts(project, Channel.PREFECT_EVENT, _emit)
    if webhook_is_set():
        try:
            send_alerts(project, Channel.WEBHOOK, lambda alert: _post(project, alert))
        except Incomplete as failure:
            watcher().note(str(failure))


def _post(project: ProjectFolder, alert: Alert) -> None:
    post_to_webhook(f"truerate ({project.root.name}): {alert.message}")


def _emit(alert: Alert) -> None:
    from prefect.events import emit_event

    about = ".".join(name for name in (alert.monitor, alert.judge) if name) or "settings"
    emit_event(
        f"truerate.alert.{alert.kind.replace('_', '-')}",
        resource={"prefect.resource.id": f"truerate.{about}", "prefect.resource.name": about},
        payload=alert.model_dump(mode="json", exclude={"ended_at", "webhook_sent_at"}),
    )
