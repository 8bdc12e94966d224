"""A file from the browser, put where the library's readers can open it."""

import os
import shutil
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PureWindowsPath
from threading import RLock

from fastapi import UploadFile

from truerate.app.api import Project
from truerate.app.api.calls import shown_by
from truerate.app.api.wording import Watcher
from truerate.errors import BadInput, TruerateError


@contextmanager
def saved_upload(project: Project, upload: UploadFile | None) -> Iterator[Path]:
    """It keeps its name, which tells its format and appears in results."""
    name = _name_of(upload)
    assert upload
    with project.scratch() as folder:
        _save(upload, folder / name)
        yield folder / name


@contextmanager
def named_as_uploaded(path: Path) -> Iterator[None]:
    """Errors name the person's own file, and not the working copy."""
    try:
        yield
    except TruerateError as stop:
        stop.message = stop.message.replace(str(path), path.name)
        raise


class HeldUpload:
    """Files that wait, outside the project's tables, while their owner looks at the preview."""

    def __init__(self, project: Project, uploads: Sequence[UploadFile]) -> None:
        self.names = [_name_of(one) for one in uploads] or [_name_of(None)]
        if len(set(self.names)) < len(self.names):
            raise BadInput("Two of the files have one name. Add them one after the other.")
        with ExitStack() as holds:
            folder = holds.enter_context(project.scratch()) / "upload"
            folder.mkdir()
            for name, upload in zip(self.names, uploads, strict=True):
                _save(upload, folder / name)
            self.path = folder / self.names[0] if len(uploads) == 1 else folder
            # This also runs when the studio stops, so that no trace text stays behind.
            self.release = weakref.finalize(self, holds.pop_all().close)
        # Held while the files are read, so that a second click waits for the first.
        self.lock = RLock()

    def as_uploaded(self, text: str) -> str:
        """Names the person's own files, and not the working copies."""
        inside = text.replace(f"{self.path}{os.sep}", "")
        return inside.replace(str(self.path), ", ".join(self.names))

    def all_as_uploaded(self, notes: Sequence[str]) -> list[str]:
        return [self.as_uploaded(note) for note in notes]

    @contextmanager
    def reading(self) -> Iterator[Path]:
        # Watched, so that errors name options as the form shows them and not as Python does.
        with self.lock, shown_by(Watcher()):
            try:
                yield self.path
            except TruerateError as stop:
                stop.message = self.as_uploaded(stop.message)
                raise


def _name_of(upload: UploadFile | None) -> str:
    # This flavour of path drops folders written with either kind of slash.
    name = PureWindowsPath(upload.filename or "").name if upload else ""
    if name in ("", "..") or "\0" in name:
        raise BadInput("Choose a file of traces first.")
    return name


def _save(upload: UploadFile, path: Path) -> None:
    with path.open("wb") as copy:
        shutil.copyfileobj(upload.file, copy)
