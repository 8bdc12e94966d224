"""Reading and replacing the small text files of a project."""

import os
import uuid
from pathlib import Path

from truerate.errors import BadInput


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise BadInput(f"{path}, line {line}: this is not UTF-8. Save the file as UTF-8.") from None
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}.") from None


def write_text(path: Path, text: str) -> None:
    """Replace the file whole, so that a crash or a full disk leaves the old one."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        draft.write_text(text, encoding="utf-8")
        move_into_place(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def move_into_place(finished: Path, target: Path) -> None:
    """Once this returns, `target` survives a power cut; until then, readers see none of it."""
    _sync(finished, os.O_RDWR)
    finished.replace(target)
    if os.name == "posix":
        _sync(target.parent, os.O_RDONLY)


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
