"""Progress and confirmations on the terminal."""

import sys
import time
from typing import TYPE_CHECKING

import typer

from truerate.app.cli.shell import say
from truerate.watching import Watcher

if TYPE_CHECKING:
    from rich.progress import Progress

# A log file gets a line now and then, where a terminal gets a bar.
LOG_EVERY_SECONDS = 10


class TerminalWatcher(Watcher):
    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._title, self._done, self._total, self._logged_at = "", 0, 0, 0.0

    def note(self, text: str) -> None:
        say(text)

    def begin(self, title: str, total: int) -> None:
        self._title, self._done, self._total, self._logged_at = title, 0, total, time.monotonic()
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True)
            self._bar.add_task(title, total=total)
            self._bar.start()

    def advance(self, done: int) -> None:
        self._done += done
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=self._done)
        elif time.monotonic() - self._logged_at > LOG_EVERY_SECONDS:
            self._logged_at = time.monotonic()
            say(f"{self._title}: {self._done:,} of {self._total:,}")

    def end(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None

    def confirm(self, question: str) -> bool:
        return sys.stdin.isatty() and typer.confirm(question, err=True)
