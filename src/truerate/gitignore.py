"""Keeping files that hold trace text out of git."""

import re
from collections.abc import Iterable
from pathlib import Path

from truerate.files import read_text, write_text


def ignore_in(folder: Path, patterns: Iterable[str]) -> None:
    """Add them to the folder's .gitignore, which keeps what it has."""
    path = folder / ".gitignore"
    kept = read_text(path).splitlines() if path.exists() else []
    if "*" not in kept and (added := [one for one in patterns if one not in kept]):
        write_text(path, "\n".join([*kept, *added, ""]))


def keep_out_of_git(path: Path, project_root: Path) -> None:
    """For a path that the user chose. Outside the project and any repository, it does nothing."""
    path = path.resolve()
    if path.is_relative_to(project_root) or any((one / ".git").exists() for one in path.parents):
        ignore_in(path.parent, ["/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", path.name)])
