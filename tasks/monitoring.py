"""The tasks of a monitor's run."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from prefect.events import emit_event

from truerate.exchange import export_views
from truerate.judges import Limits
from truerate.monitors import (
    Alert,
    Due,
    Monitoring,
    Watched,
    WindowResult,
    announce,
    record_monitor_slices,
)
from truerate.project_folder import ProjectFolder
from truerate.projects import open_or_alert
from truerate.tasks.artifacts import show_estimate
from truerate.tasks.cluster import calling
from truerate.tasks.options import in_prefect_run, task


@task
def read_settings(project_dir: str | Path) -> ProjectFolder:
    return open_or_alert(project_dir, emit_alert if in_prefect_run() else None)


@task
def choose_versions(run: Monitoring) -> list[Watched]:
    return run.choose_versions()


@task
def measure_windows(run: Monitoring, due: Due, limits: Limits | None) -> list[WindowResult]:
    return run.measure(due, partial(calling, run.project, limits=limits), show_estimate)


@task
def check_windows(run: Monitoring, versions: Sequence[Watched]) -> None:
    run.check_windows(versions)


@task
def check_drift(
    run: Monitoring, versions: Sequence[Watched], moment: datetime | None, limits: Limits | None
) -> None:
    run.check_drift(versions, moment, partial(calling, run.project, limits=limits))


@task
def announce_alerts(run: Monitoring) -> None:
    run.stops.record(run.judges)
    announce(run.project, emit_alert if in_prefect_run() else None)


@task
def slice_weeks(run: Monitoring, versions: Sequence[Watched]) -> None:
    judges = (one.judge for one in versions if one.judge not in run.stops.errors)
    record_monitor_slices(run.project, run.name, judges)


@task
def refresh_export(run: Monitoring) -> None:
    if target := run.settings.export:
        export_views(run.project, run.project.root / target)


def emit_alert(alert: Alert) -> None:
    about = ".".join(name for name in (alert.monitor, alert.judge) if name) or "settings"
    emit_event(
        f"truerate.alert.{alert.kind.replace('_', '-')}",
        resource={"prefect.resource.id": f"truerate.{about}", "prefect.resource.name": about},
        payload=alert.model_dump(mode="json", exclude={"ended_at", "webhook_sent_at"}),
    )
