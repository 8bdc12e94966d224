"""How a running flow reaches the person who started it.

A flow's parameters are stored by Prefect and must be plain data, so the terminal or the studio
attaches itself to the context instead. With nobody watching, nothing shows and nothing is
confirmed.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from truerate.steps import Line


class Watcher:
    def note(self, text: Line) -> None:
        """A sentence worth reading while the work runs."""

    def begin(self, title: str, total: int) -> None:
        """Work on `total` traces starts."""

    def advance(self, done: int) -> None:
        """`done` more of them are finished."""

    def end(self) -> None:
        """The work that `begin` announced has stopped, finished or not."""

    def confirm(self, question: str) -> bool:
        return False


_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def watcher() -> Watcher:
    return _watcher.get() or Watcher()


def is_watched() -> bool:
    return _watcher.get() is not None


@contextmanager
def watched_by(new: Watcher) -> Iterator[None]:
    token = _watcher.set(new)
    try:
        yield
    finally:
        _watcher.reset(token)
