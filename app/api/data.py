"""Data in any form that a caller may give, as a path that the readers can open."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Protocol

import orjson


class ArrowTable(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Data = str | os.PathLike[str] | ArrowTable | Iterable[Mapping[str, Any]]


@contextmanager
def as_source(data: Data, scratch: Callable[[], AbstractContextManager[Path]]) -> Iterator[str]:
    if isinstance(data, str | os.PathLike):
        yield os.fspath(data)
        return
    import pyarrow as pa

    rows = pa.table(data).to_pylist() if hasattr(data, "__arrow_c_stream__") else data
    with scratch() as folder:
        path = folder / "table.jsonl"
        path.write_bytes(b"".join(orjson.dumps(row) + b"\n" for row in rows))
        yield str(path)
