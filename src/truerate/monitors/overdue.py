"""Noticing a run that hangs, or that nothing started."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from truerate.monitors.episodes import Subject
from truerate.monitors.schedule import local_time, newest_window, next_run
from truerate.monitors.tables import RUN_MARKS, AlertKind, RunMark
from truerate.project_folder import ProjectFolder
from truerate.steps import advise, step
from truerate.values import now

LEAST_PATIENCE = timedelta(minutes=2)


def mark_run(
    project: ProjectFolder, name: str, judges: Sequence[str], moment: datetime, *, finished: bool
) -> None:
    mark = RunMark(
        monitor=name,
        finished=finished,
        judges=tuple(judges),
        window_start=newest_window(project.settings.monitors[name], moment).start,
        marked_at=now(),
    )
    project.store.append(RUN_MARKS, [mark])
    if finished:
        Subject(project, AlertKind.OVERDUE, name, None).end_if_open("A run finished.", now())


def check_overdue(project: ProjectFolder, name: str, *, is_running: bool = False) -> None:
    """A run is overdue once half the time between two runs has passed since it was due."""
    monitor = project.settings.monitors[name]
    query = """SELECT max(marked_at) FILTER (finished), min(marked_at), max(marked_at)
               FROM {stored.run_marks} WHERE monitor = $name"""
    ((finished, first, last),) = project.store.tuples(query, name=name)
    if first is None:
        return
    due = next_run(monitor, finished) if finished else first
    if is_running and last != finished:
        due = min(due, last)
    window = newest_window(monitor.model_copy(update={"window": None}), next_run(monitor, due))
    if now() - due < max((window.end - window.start) / 2, LEAST_PATIENCE):
        return
    subject = Subject(project, AlertKind.OVERDUE, name, None)
    with project.store.lock("overdue"):
        if subject.is_open():
            return
        cause = (
            "A run is still going, and holds up the later ones. Stop it if it hangs."
            if is_running
            else "Check that whatever starts it on its schedule is running and does not hang."
        )
        message = advise(
            f"The monitor {name} is overdue: no run has finished since one was due at "
            f"{local_time(monitor, due)}. {cause}",
            step("monitor", monitor=name).to("fill in the missed windows"),
        )
        subject.start(message, now(), due)
