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
def saved_upload(project: Project, uploads: Sequence[UploadFile]) -> Iterator[Path]:
    """A file, or a folder of several. Names are kept: they tell formats and appear in results."""
    names = names_of(uploads)
    with project.scratch() as scratch:
        folder = scratch / f"{len(names)} uploaded files"
        folder.mkdir()
        for name, upload in zip(names, uploads, strict=True):
            with (folder / name).open("wb") as copy:
                shutil.copyfileobj(upload.file, copy)
        yield folder / names[0] if len(names) == 1 else folder


def names_of(uploads: Sequence[UploadFile]) -> list[str]:
    # This flavour of path drops folders written with either kind of slash.
    names = [PureWindowsPath(one.filename or "").name for one in uploads]
    if not names or any(name in ("", "..") or "\0" in name for name in names):
        raise BadInput("Choose a file of traces first.")
    if len(set(names)) < len(names):
        raise BadInput("Two of the files have one name. Rename one of them.")
    return names


@contextmanager
def named_as_uploaded(path: Path) -> Iterator[None]:
    """Errors name the person's own file, and not the working copy."""
    try:
        yield
    except TruerateError as stop:
        inside = stop.message.replace(f"{path}{os.sep}", "")
        stop.message = inside.replace(str(path), path.name)
        raise


class HeldUpload:
    """Files that wait, outside the project's tables, while their owner looks at the preview."""

    def __init__(self, project: Project, uploads: Sequence[UploadFile]) -> None:
        self.names = names_of(uploads)
        with ExitStack() as holds:
            self.path = holds.enter_context(saved_upload(project, uploads))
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
