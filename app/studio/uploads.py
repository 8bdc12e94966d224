"""A file from the browser, put where the library's readers can open it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from fastapi import UploadFile

from truerate.app.api import Project
from truerate.errors import BadInput, TruerateError


@contextmanager
def saved_upload(project: Project, upload: UploadFile | None) -> Iterator[Path]:
    """It keeps its name, which tells its format and appears in results."""
    # This flavour of path drops folders written with either kind of slash.
    name = PureWindowsPath(upload.filename or "").name if upload else ""
    if upload is None or name in ("", "..") or "\0" in name:
        raise BadInput("Choose a file of traces first.")
    with project.scratch() as folder:
        with (folder / name).open("wb") as copy:
            shutil.copyfileobj(upload.file, copy)
        yield folder / name


@contextmanager
def named_as_uploaded(path: Path) -> Iterator[None]:
    """Errors name the person's own file, and not the working copy."""
    try:
        yield
    except TruerateError as stop:
        stop.message = stop.message.replace(str(path), path.name)
        raise
