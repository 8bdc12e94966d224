"""The tasks of a monitor's run that ask people for labels, and read them."""

from collections.abc import Sequence
from datetime import datetime

from truerate.judges import Limits
from truerate.monitors import Monitoring, Watched, label_alerts, weekly_labels
from truerate.tasks.cluster import calling
from truerate.tasks.options import task


@task
def draw_weekly_labels(run: Monitoring, moment: datetime | None = None) -> None:
    weekly_labels.draw_weekly_labels(run.project, run.name, moment or run.began)


@task
def check_labels(run: Monitoring, versions: Sequence[Watched]) -> None:
    label_alerts.check_labels(run.project, run.name, versions)


@task
def ask_for_labels(run: Monitoring, versions: Sequence[Watched], limits: Limits | None) -> None:
    for watched in versions:
        if windows := label_alerts.windows_in_doubt(run.project, run.name, watched):
            with run.stops.catch(watched.judge), calling(run.project, watched.judge, limits) as how:
                label_alerts.draw_to_settle(run.project, watched, windows, how)
    label_alerts.remind(run.project, run.name, versions)
