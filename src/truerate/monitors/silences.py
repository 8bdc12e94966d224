"""Alerts for a monitor that runs, but whose windows say little or nothing of the rate."""

from collections.abc import Sequence
from itertools import groupby, takewhile

from truerate.estimates import describe_kind, source_of
from truerate.monitors.episodes import Subject
from truerate.monitors.history import WindowResult
from truerate.monitors.schedule import local_time
from truerate.monitors.tables import AlertKind, WindowState
from truerate.monitors.windows import audit_of
from truerate.project_folder import ProjectFolder
from truerate.steps import advise
from truerate.wording import counted, percent

# Where this many traces were to be expected, chance gives none once in three million times.
MISSED_TRACES = 15
# Past this share, unreadable rows widen a range by more than two points.
MOST_UNREADABLE = 0.02


def check_source_windows(
    project: ProjectFolder, name: str, windows: Sequence[WindowResult]
) -> None:
    """`windows` are oldest first. The source is the same whichever judge read it."""
    _check_traffic(Subject(project, AlertKind.NO_TRACES, name, None), windows)
    _check_rows(Subject(project, AlertKind.UNREADABLE_ROWS, name, None), windows)


def check_rates(subject: Subject, windows: Sequence[WindowResult], a_year: float) -> None:
    """One window can lack a rate by chance. A day of them, and at least two, is a stop."""
    enough, newest = max(2, round(a_year / 365)), windows[-1]
    lacks = bool(newest.contradiction)
    alike = [*takewhile(lambda one: bool(one.contradiction) == lacks, reversed(windows))]
    if len(alike) < enough:
        return
    if not lacks:
        subject.end_if_open("Its windows have a rate again.", newest.window_end)
    elif not subject.is_open():
        source, began = source_of(newest.basis), alike[-1].window_start
        why = (
            f"The mix of traffic has moved since {source}: there are far more "
            f"{describe_kind(newest.moved_kind, newest.moved_field)}."
            if newest.moved_kind
            else f"The share that {newest.judge} flags contradicts {source}."
        )
        since = local_time(subject.project.settings.monitors[newest.monitor], began)
        message = advise(
            f"{newest.monitor} has had no rate for {newest.judge} in "
            f"{counted(len(alike), 'window')}, since {since}. {why}",
            audit_of(newest).to("get a rate from people's labels"),
        )
        subject.start(message, newest.window_end, began)


def _check_traffic(subject: Subject, windows: Sequence[WindowResult]) -> None:
    newest = windows[-1]
    if not _is_silent(newest):
        subject.end_if_open("Traces arrived.", newest.window_end)
        return
    *earlier, silence = (len(list(run)) for silent, run in groupby(windows, _is_silent) if silent)
    # A silence that has come and gone twice, as nights and weekends do, is the source's habit.
    habit = sorted([0, 0, *earlier])[-2]
    traces = sum(one.population_size for one in windows)
    could_be_chance = traces and traces * silence < MISSED_TRACES * (len(windows) - silence)
    if silence <= habit or could_be_chance or subject.is_open():
        return
    monitor, began = (
        subject.project.settings.monitors[newest.monitor],
        windows[-silence].window_start,
    )
    # An address or a command may hold a key, so neither is quoted.
    subject.start(
        f"The monitor {newest.monitor} has found no traces since {local_time(monitor, began)}, "
        f"so it has no rate. Check its `{'source' if monitor.source else 'command'}` in "
        "truerate.toml, and that the logs are still written. If they arrive late, set `delay`.",
        newest.window_end,
        began,
    )


def _is_silent(window: WindowResult) -> bool:
    return window.state == WindowState.EMPTY and not (window.population_size or window.unreadable)


def _check_rows(subject: Subject, windows: Sequence[WindowResult]) -> None:
    newest = windows[-1]
    if not (rows := newest.population_size + newest.unreadable):
        return
    share = newest.unreadable / rows
    # It ends well below where it starts, so that a share near the line does not flap.
    if share <= MOST_UNREADABLE / 2:
        subject.end_if_open("Its rows can be read again.", newest.window_end)
    elif share > MOST_UNREADABLE and not subject.is_open():
        start = local_time(subject.project.settings.monitors[newest.monitor], newest.window_start)
        subject.start(
            f"The monitor {newest.monitor} could not read {newest.unreadable:,} of {rows:,} rows "
            f"({percent(share)}) in the window from {start}. Its range covers them both as passes "
            "and as failures, and is wider for it. The run's log names the first such row.",
            newest.window_end,
            newest.window_start,
        )
