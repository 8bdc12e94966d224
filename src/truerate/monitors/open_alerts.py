"""Which alerts concern a judge, and which have outlived their monitor."""

from truerate.monitors.episodes import Subject
from truerate.monitors.history import Alert, monitors_of
from truerate.monitors.overdue import check_overdue
from truerate.monitors.windows import judges_of
from truerate.project_folder import ProjectFolder
from truerate.values import now


def alerts_of(project: ProjectFolder, judge: str) -> list[Alert]:
    """Newest first, with those that concern every judge of a monitor that covers this one."""
    review_alerts(project)
    covered = _covered(project)
    monitors: list[str | None] = [
        name for name in monitors_of(project, judge) if name not in covered
    ]
    monitors += [name for name, judges in covered.items() if judge in judges]
    query = "SELECT * FROM {alerts} WHERE judge = $judge OR judge IS NULL ORDER BY raised_at DESC"
    alerts = project.store.rows(Alert, query, judge=judge)
    return [alert for alert in alerts if alert.judge or alert.monitor in monitors]


def review_alerts(project: ProjectFolder, starting: str | None = None) -> None:
    """Does what a monitor that no longer runs cannot do for itself. `starting` is about to run."""
    for name in project.settings.monitors.keys() - {starting}:
        check_overdue(project, name)
    covered = _covered(project)
    for alert in project.store.rows(Alert, "SELECT * FROM {alerts} WHERE ended_at IS NULL"):
        subject = Subject(project, alert.kind, alert.monitor, alert.judge, alert.fingerprint)
        if alert.monitor and alert.monitor not in covered:
            subject.end("Its monitor was deleted or renamed.", now())
        elif alert.judge and alert.judge not in covered.get(alert.monitor, ()):
            subject.end("Its judge is no longer monitored.", now())


def _covered(project: ProjectFolder) -> dict[str | None, set[str]]:
    """Each monitor's judges. None stands for every monitor, as it does in an alert."""
    judges: dict[str | None, set[str]] = {
        name: set(judges_of(project, name)) for name in project.settings.monitors
    }
    return {None: set().union(*judges.values()), **judges} if judges else {}
