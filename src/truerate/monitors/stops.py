"""A monitor that cannot measure says so once, and carries on with its other judges."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from truerate.errors import Incomplete, LimitReached, TruerateError
from truerate.monitors.episodes import Subject
from truerate.monitors.tables import AlertKind
from truerate.project_folder import ProjectFolder
from truerate.steps import advise, prefixed, step
from truerate.store import store_exists
from truerate.values import now
from truerate.watching import watcher

# One window may fail for a reason of its own. This many in a row is an outage.
MOST_FAILURES = 3


class Stops:
    """What stopped each judge in one run. None stands for the monitor's source."""

    def __init__(self, project: ProjectFolder, monitor: str) -> None:
        self._project, self._monitor = project, monitor
        self.errors: dict[str | None, TruerateError] = {}
        self._failures: Counter[str | None] = Counter()

    @contextmanager
    def catch(self, judge: str | None) -> Iterator[None]:
        try:
            yield
        except TruerateError as error:
            self.errors.setdefault(judge, error)
            may_pass = isinstance(error, Incomplete) and not isinstance(error, LimitReached)
            self._failures[judge] += 1 if may_pass or judge is None else MOST_FAILURES
        else:
            self._failures[judge] = 0

    def has_given_up(self, judge: str | None) -> bool:
        return self._failures[judge] >= MOST_FAILURES

    def record_crash(self, error: Exception) -> None:
        """An unforeseen error may quote a trace, so only its type is told."""
        subject = Subject(self._project, AlertKind.STOPPED, self._monitor, None)
        said = (
            error.advice
            if isinstance(error, TruerateError)
            else advise(
                f"Its run crashed with {type(error).__name__}.",
                step("monitor", monitor=self._monitor).to("read the message"),
            )
        )
        if not subject.is_open():
            subject.start(prefixed(f"The monitor {self._monitor} has stopped. ", said), now())

    def record(self, judges: Iterable[str]) -> None:
        """Start an episode for each new stop, and end those that this run got past."""
        for judge in (None, *judges):
            subject = Subject(self._project, AlertKind.STOPPED, self._monitor, judge)
            is_open, error = subject.is_open(), self.errors.get(judge)
            if error is not None and not is_open:
                what = f"measuring {judge}" if judge else "reading its source"
                subject.start(
                    prefixed(f"The monitor {self._monitor} has stopped {what}. ", error.advice),
                    now(),
                )
            # A judge that was given no traces has not shown that it works again.
            elif error is None and is_open and None not in self.errors:
                subject.end("It ran again.", now())

    def raise_first(self) -> None:
        if self.errors:
            first, *others = self.errors.values()
            for error in others:
                watcher().note(error.advice)
            raise first


def record_settings(project: ProjectFolder, error: TruerateError | None) -> None:
    """Settings that cannot be read stop every monitor, and make one episode for them all."""
    if not store_exists(project.data_dir):
        return
    subject = Subject(project, AlertKind.STOPPED, None, None)
    with project.store.lock("alerts"):
        is_open = subject.is_open()
        if error is not None and not is_open:
            subject.start(prefixed("Every monitor has stopped. ", error.advice), now())
        elif error is None and is_open:
            subject.end("The settings can be read again.", now())
