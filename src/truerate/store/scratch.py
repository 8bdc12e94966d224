"""Working folders beside the tables, so that a finished file moves in with one rename."""

import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

# Long enough for a new folder's owner to have taken its lock.
_GRACE_SECONDS = 10


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    folder = parent / uuid.uuid4().hex
    (folder / "files").mkdir(parents=True)
    try:
        with FileLock(folder / "owner", thread_local=False):
            sweep(parent)
            yield folder / "files"
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def sweep(parent: Path, grace_seconds: float = _GRACE_SECONDS) -> None:
    """Remove what killed processes left, which can be large and can hold trace text."""
    for owner in parent.glob("*/owner"):
        with suppress(Timeout, FileNotFoundError):
            if time.time() - owner.parent.stat().st_mtime >= grace_seconds:
                with FileLock(owner, blocking=False):
                    shutil.rmtree(owner.parent, ignore_errors=True)
