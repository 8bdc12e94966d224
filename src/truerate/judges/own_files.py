"""The files that a judge's program runs or reads, whose text is part of its version."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from truerate.errors import BadInput
from truerate.files import read_text
from truerate.judges.function_source import imported_by_script
from truerate.values import digest

# Any other file in a command may be one that it writes, or a program that differs by machine.
_SCRIPTS = (".py", ".sh", ".js", ".mjs", ".ts", ".rb", ".pl")


def scripts_in(command: str, root: Path) -> list[str]:
    """Those in the project are named from its folder, so that they are found in any checkout."""
    found = (Path(name) for name in _names_in(command) if (root / name).is_file())
    named = (path.relative_to(root) if path.is_relative_to(root) else path for path in found)
    return list(dict.fromkeys(path.as_posix() for path in named))


def _names_in(command: str) -> Iterator[str]:
    words = shlex.split(command)
    for option, word in zip(["", *words], words, strict=False):
        if option == "-m":
            module = word.replace(".", "/")
            yield from (f"{module}.py", f"{module}/__main__.py")
        elif option == "-c":
            # It need not be a shell's text.
            with suppress(ValueError):
                yield from _names_in(word)
        elif word.endswith(_SCRIPTS):
            yield word


def files_digest(files: Sequence[str], root: Path) -> str | None:
    """A line for each file, and for each that it imports, so that a diff says which changed."""
    paths = [root / name for name in files]
    for script in [path for path in paths if path.suffix == ".py" and path.is_file()]:
        # Another Python may run it, and read what this one cannot.
        with suppress(BadInput):
            paths += imported_by_script(script, root)
    lines = (f"{path.name} {digest(read_text(path))}" for path in dict.fromkeys(paths))
    return "\n".join(lines) or None
