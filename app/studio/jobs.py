"""Work that runs in the background while a page watches."""

import traceback
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from enum import StrEnum
from threading import Lock, Thread
from typing import Any

from truerate.app.api.calls import shown_by
from truerate.app.api.wording import Watcher
from truerate.errors import Incomplete, Refused, TruerateError
from truerate.steps import Line

STOP_SECONDS = 10


class Phase(StrEnum):
    RUNNING = "running"
    DONE = "done"
    STOPPED = "stopped"


@dataclass
class Job(Watcher):
    title: str
    judge: str
    work: Callable[..., object]
    # The page that shows its result.
    destination: str
    # An uploaded file, kept while running the job again may need it.
    holds: ExitStack = field(default_factory=ExitStack)
    # A page for this very result. Where it gives None, the run's own page shows the result.
    page_of: Callable[[Any], str | None] | None = None
    # Whether stopped work is still to do, since a terminal can finish it too.
    is_left: Callable[[], bool] = lambda: True
    phase: Phase = field(default=Phase.RUNNING, init=False)
    notes: list[Line] = field(default_factory=list, init=False)
    done: int = field(default=0, init=False)
    total: int = field(default=0, init=False)
    result: Any = field(default=None, init=False)
    stop: TruerateError | None = field(default=None, init=False)
    stopping: bool = field(default=False, init=False)
    # Its page has said why it stopped.
    explained: bool = field(default=False, init=False)

    @property
    def can_resume(self) -> bool:
        return self.phase == Phase.STOPPED and isinstance(self.stop, Incomplete) and self.is_left()

    def note(self, text: Line) -> None:
        self.notes.append(text)

    def begin(self, title: str, total: int) -> None:
        self.done, self.total = 0, total
        self.advance(0)

    def advance(self, done: int) -> None:
        self.done += done
        if self.stopping:
            raise Incomplete("Stopped. The replies so far are kept, and are not paid for again.")

    def run(self) -> None:
        try:
            with shown_by(self):
                self.result = self.work()
        except TruerateError as stop:
            self.stop = stop
        except Exception as error:
            traceback.print_exc()
            self.stop = Incomplete(
                f"It stopped on an unexpected {type(error).__name__}. What was stored is safe. "
                "The terminal that runs the studio has the details."
            )
        else:
            self.holds.close()
        self.phase = Phase.STOPPED if self.stop else Phase.DONE


class Jobs:
    """One at a time, so that a second click cannot pay for the same calls twice."""

    def __init__(self) -> None:
        self.latest: Job | None = None
        self._thread: Thread | None = None
        self._lock = Lock()

    @property
    def running(self) -> Job | None:
        return self.latest if self.latest and self.latest.phase == Phase.RUNNING else None

    @property
    def unfinished(self) -> Job | None:
        """What every page points to: work that runs, can go on, or stopped with nobody looking."""
        job = self.latest
        if job is None or job.phase == Phase.DONE:
            return None
        return job if self.running or job.can_resume or not job.explained else None

    def refuse_if_busy(self) -> None:
        if busy := self.running:
            raise Refused(
                "busy", f"{busy.title} of {busy.judge} is still running. Wait for it, or stop it."
            )

    def start(self, job: Job) -> None:
        with self._lock:
            self.refuse_if_busy()
            if self.latest and self.latest.holds is not job.holds:
                self.latest.holds.close()
            self.latest = job
            self._thread = Thread(target=job.run, daemon=True)
            self._thread.start()

    def again(self, job: Job) -> None:
        self.start(replace(job))

    def forget_stopped(self) -> None:
        with self._lock:
            if self.latest and not self.running:
                self.latest.holds.close()
                self.latest = None

    def close(self) -> None:
        if self.latest and self._thread:
            self.latest.stopping = True
            self._thread.join(STOP_SECONDS)
            self.latest.holds.close()
