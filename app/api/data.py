"""Data in any form that a caller may give, as a source that the readers can open."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Protocol


class ArrowTable(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Data = str | os.PathLike[str] | ArrowTable | Iterable[Mapping[str, Any]]


@contextmanager
def as_source(
    data: Data, scratch: Callable[[], AbstractContextManager[Path | str]]
) -> Iterator[str]:
    if isinstance(data, str | os.PathLike):
        yield os.fspath(data)
        return
    from truerate.traces import given_table, rows_of

    with scratch() as folder, given_table(rows_of(data), Path(folder)) as source:
        yield source
