"""What surrounds every call of the API: who watches it, and how a storage fault is reported."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from truerate.app.api.progress import StderrWatcher
from truerate.errors import Incomplete, TruerateError
from truerate.watching import Watcher, is_watched, watched_by

# Messages name options as the command line spells them.
_OPTION = re.compile(r"(?<![^\s(])`?--([a-z]+(?:-[a-z]+)*)`?")


@contextmanager
def api_call(progress: bool = True) -> Iterator[None]:
    """A front end that is already watching keeps its own watcher."""
    if is_watched():
        with _storage_faults_as_incomplete():
            yield
    else:
        try:
            with shown_by(StderrWatcher() if progress else Watcher()):
                yield
        except TruerateError as error:
            error.message = _OPTION.sub(lambda one: f"`{one[1].replace('-', '_')}`", error.message)
            raise


@contextmanager
def shown_by(watcher: Watcher) -> Iterator[None]:
    """For a front end: the calls made inside report to `watcher`."""
    try:
        with watched_by(watcher), _storage_faults_as_incomplete():
            yield
    finally:
        watcher.end()


@contextmanager
def _storage_faults_as_incomplete() -> Iterator[None]:
    try:
        yield
    except _storage_faults() as error:
        raise Incomplete(
            f"A file could not be read or written: {error}. What was stored before is safe. "
            "Mend the cause, such as a full disk, then run the command again."
        ) from error


def _storage_faults() -> tuple[type[Exception], ...]:
    import sqlite3

    import duckdb

    return OSError, sqlite3.OperationalError, duckdb.IOException, duckdb.InvalidInputException
