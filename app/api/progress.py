"""Notes and progress on stderr: in a terminal, a notebook or a log."""

import re
import sys
import time
from typing import TYPE_CHECKING

from truerate.steps import Line, Words, as_call, worded
from truerate.watching import Watcher

if TYPE_CHECKING:
    from rich.progress import Progress

# A terminal gets a bar, a notebook gets one line that it rewrites, and a log gets a new line.
NOTEBOOK_EVERY_SECONDS = 0.2
LOG_EVERY_SECONDS = 10

# Control characters, and the marks that reorder text: a trace must not drive the terminal.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


class StderrWatcher(Watcher):
    """It asks no question, so a step that needs consent is refused until `yes=True`."""

    def __init__(self, words: Words = as_call) -> None:
        self._words = words
        self._bar: Progress | None = None
        self._title, self._done, self._total, self._shown_at = "", 0, 0, 0.0
        self._line_is_open = False

    def note(self, text: Line) -> None:
        self._close_line()
        print(printable(worded(text, self._words)), file=sys.stderr, flush=True)

    def begin(self, title: str, total: int) -> None:
        self._title, self._done, self._total, self._shown_at = title, 0, total, time.monotonic()
        if "ipykernel" in sys.modules:
            self._rewrite_line()
        elif sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True)
            self._bar.add_task(title, total=total)
            self._bar.start()

    def advance(self, done: int) -> None:
        self._done += done
        waited = time.monotonic() - self._shown_at
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=self._done)
        elif "ipykernel" in sys.modules:
            if waited > NOTEBOOK_EVERY_SECONDS or self._done == self._total:
                self._rewrite_line()
        elif waited > LOG_EVERY_SECONDS:
            self._shown_at = time.monotonic()
            self.note(self._count)

    def end(self) -> None:
        self._close_line()
        if self._bar is not None:
            self._bar.stop()
            self._bar = None

    @property
    def _count(self) -> str:
        return f"{self._title}: {self._done:,} of {self._total:,}"

    def _rewrite_line(self) -> None:
        self._shown_at, self._line_is_open = time.monotonic(), True
        print(f"\r{self._count}", end="", file=sys.stderr, flush=True)

    def _close_line(self) -> None:
        if self._line_is_open:
            self._line_is_open = False
            print(file=sys.stderr, flush=True)
