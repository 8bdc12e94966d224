"""The files that a judge's program runs or reads, whose text is part of its version."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from truerate.files import read_text
from truerate.values import digest

# Any other file in a command may be one that it writes, or a program that differs by machine.
_SCRIPTS = (".py", ".sh", ".js", ".mjs", ".ts", ".rb", ".pl")


def scripts_in(command: str, root: Path) -> list[str]:
    """The scripts in the project's folder that a command names."""
    named = [Path(word) for word in shlex.split(command) if word.endswith(_SCRIPTS)]
    inside = [path for path in named if not path.is_absolute() and ".." not in path.parts]
    return [path.as_posix() for path in inside if (root / path).is_file()]


def files_digest(files: Sequence[str], root: Path) -> str | None:
    return digest({name: read_text(root / name) for name in files}) if files else None
