"""Which fields a `--label` names, where commas part them and a name may hold a comma itself."""

from collections.abc import Callable
from typing import NamedTuple

Path = tuple[str, ...]


class Column(NamedTuple):
    path: Path
    # Which of the parts between commas make up its name.
    parts: range

    @property
    def name(self) -> str:
        return ".".join(self.path)


def columns_named(field: str, find: Callable[[str], Path | None]) -> tuple[Column, ...]:
    """The longest name that a row has wins.

    >>> found = columns_named("Lee, A.,Kim", {"Lee, A.": ("lee",), "Kim": ("kim",)}.get)
    >>> [column.name for column in found]
    ['lee', 'kim']
    """
    parts, columns, start = field.split(","), [], 0
    while start < len(parts):
        for end in range(len(parts), start, -1):
            path = find(name) if (name := ",".join(parts[start:end]).strip()) else None
            # In `a.b,a.c`, no field inside `a` is called `b,a.c`.
            if path and not any("," in inner for inner in path[1:]):
                columns.append(Column(path, range(start, end)))
                break
        start = end
    return tuple(columns)
