"""Drawing windows' samples from a monitor's files, platform or command."""

import glob
import os
import shlex
import signal
import subprocess
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from truerate.errors import BadInput, Incomplete
from truerate.judges import JudgeVersion
from truerate.monitors.schedule import Window
from truerate.monitors.slices import fields_of
from truerate.project_folder import ProjectFolder
from truerate.samples import Sample, count_source, sample_windows, size_to_keep
from truerate.settings import MonitorSettings
from truerate.traces import address_within, is_live
from truerate.watching import watcher

_TIME_PARTS = {"{year}": "%Y", "{month}": "%m", "{day}": "%d", "{hour}": "%H"}


# Windows to draw. Each that is drawn only for late traces has the number that it is known to hold.
Wanted = dict[Window, int | None]


def readings(monitor: MonitorSettings, wanted: Wanted) -> list[Wanted]:
    """The windows that can share one reading of the source, newest first."""
    shared: dict[object, Wanted] = {}
    for window in sorted(wanted, reverse=True):
        # A command is run for each new window, and once more for all that may have late traces.
        asked = window if wanted[window] is None else None
        key = narrowed(monitor.source, window) if monitor.source else asked
        shared.setdefault(key, {})[window] = wanted[window]
    return list(shared.values())


def sample_reading(
    project: ProjectFolder,
    name: str,
    reading: Wanted,
    modes: Collection[str],
    versions: Sequence[JudgeVersion],
) -> dict[Window, Sample]:
    monitor, newest = project.settings.monitors[name], max(reading)
    span = Window(min(reading).start, newest.end)
    with project.store.scratch() as scratch:
        if monitor.source is not None and is_live(monitor.source):
            source = address_within(monitor.source, span.start, span.end)
        elif monitor.source is not None:
            source = _beside(project.root, narrowed(monitor.source, newest))
        else:
            source = str(_run_command(project, name, span, scratch))
        drawn = sample_windows(
            project,
            modes,
            source,
            size_to_keep(versions, source, monitor.sample),
            {(window.start, window.end): known for window, known in reading.items()},
            name=name,
            timezone=monitor.timezone,
            where=monitor.where,
            times_optional=monitor.source is None and reading[newest] is None,
        )
        by = fields_of(project, name)
        count_source(project, versions, source, list(drawn.values()), monitor.timezone, by)
    samples = {Window(*times): sample for times, sample in drawn.items()}
    for window, sample in samples.items():
        if not sample.population_size and monitor.source is not None:
            watcher().note(f"Nothing that matches {source} holds a trace from {window}.")
    return samples


def narrowed(source: str, window: Window) -> str:
    """Fill in {year}, {month}, {day} and {hour}, so that old logs are not read again each run.

    A part that changes within the window matches anything, and so does every finer one.
    """
    last, changed = window.end - timedelta(microseconds=1), False
    for placeholder, code in _TIME_PARTS.items():
        changed = changed or window.start.strftime(code) != last.strftime(code)
        source = source.replace(placeholder, "?" * len(last.strftime(code)) if changed
                                else last.strftime(code))  # fmt: skip
    return source


def _beside(root: Path, source: str) -> str:
    """A relative path starts at the project, wherever the run does."""
    if source.startswith("s3://"):
        return source
    path = root / Path(source).expanduser()
    if path.exists() or not glob.has_magic(source):
        return str(path)
    return str(glob.escape(str(root)) / Path(source).expanduser())


def _run_command(project: ProjectFolder, name: str, window: Window, scratch: Path) -> Path:
    monitor, where = project.settings.monitors[name], f"monitors.{name}.command"
    start, end = (f"{moment.isoformat()}Z" for moment in (window.start, window.end))
    words = [
        word.replace("{start}", start).replace("{end}", end)
        for word in shlex.split(monitor.command or "")
    ]
    printed, complaints = scratch / "output of the command.jsonl", scratch / "errors"
    with printed.open("wb") as stdout, complaints.open("wb") as stderr:
        try:
            process = subprocess.Popen(
                words,
                cwd=project.root,
                env=os.environ | {"TRUERATE_WINDOW_START": start, "TRUERATE_WINDOW_END": end},
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except OSError as error:
            raise BadInput(
                f"{where}: the program {words[0]} could not start ({error.strerror}). "
                "Check it in truerate.toml."
            ) from None
        try:
            code = process.wait(monitor.command_timeout.total_seconds())
        except subprocess.TimeoutExpired:
            raise Incomplete(
                f"{where} was stopped after {monitor.command_timeout}, on {window}. If it needs "
                "longer, raise command_timeout in truerate.toml."
            ) from None
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    if code:
        # What it did print is unlikely to be a fair part of the window.
        raise Incomplete(
            f"{where} failed with exit code {code} on {window}, so its output was not used. "
            "Mend the command, and the next run fills the window in.",
            excerpt=complaints.read_bytes()[-500:].decode(errors="replace").strip() or None,
        )
    return printed
