"""A run that `truerate serve` started ends when `serve` does, even if that was killed."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock

from truerate.project_folder import ProjectFolder

# Names a lock that `serve` holds. The system frees it however the process ends.
_VARIABLE = "TRUERATE_SERVE_LOCK"
_SECONDS_TO_TIDY = 3


@contextmanager
def holding_lifeline(project: ProjectFolder) -> Iterator[None]:
    """Each `serve` has its own lock, or a quick restart would keep the old one's runs alive."""
    with project.store.scratch() as scratch, FileLock(scratch / "serving") as lock:
        os.environ[_VARIABLE] = lock.lock_file
        try:
            yield
        finally:
            del os.environ[_VARIABLE]


def end_with_serve() -> None:
    if path := os.environ.get(_VARIABLE):
        threading.Thread(target=_end_when_free, args=(path,), daemon=True).start()


def _end_when_free(path: str) -> None:
    with FileLock(path, poll_interval=0.5):
        pass
    # The signal lets the run stop its own children. Prefect would then wait for its lost server.
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_SECONDS_TO_TIDY)
    os._exit(1)
