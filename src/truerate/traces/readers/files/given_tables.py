"""Rows that a program hands over, read from a copy under a name that a person understands."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from pathlib import Path
from typing import Any

import orjson

from truerate.errors import BadInput
from truerate.traces.faults import TOO_DEEP, json_text
from truerate.traces.readers.files.json_files import JsonLines
from truerate.traces.readers.times import naive_utc

# It stands wherever a path would: in messages, in stored rows and in a flow's parameters.
TABLE = "the table"

_copy: ContextVar[Path | None] = ContextVar("copy", default=None)


class GivenTable(JsonLines):
    kind = "table"
    place_word = "row"


@contextmanager
def given_table(rows: Iterable[Any], scratch: Path) -> Iterator[str]:
    """A source that holds these rows until the block ends."""
    path = scratch / "table.jsonl"
    with path.open("wb") as file:
        file.writelines(_line(place, row) for place, row in enumerate(rows, 1))
    if not path.stat().st_size:
        raise BadInput("The table has no rows.")
    token = _copy.set(path)
    try:
        yield TABLE
    finally:
        _copy.reset(token)


def copy_of_table(source: str) -> Path | None:
    return _copy.get() if source == TABLE else None


def _line(place: int, row: Any) -> bytes:
    if not isinstance(row, Mapping):
        raise BadInput(
            f"{TABLE}, row {place}: it is of type {type(row).__name__}, where a dict of named "
            "fields is needed."
        )
    try:
        return orjson.dumps(row, default=_plain, option=orjson.OPT_PASSTHROUGH_DATETIME) + b"\n"
    except orjson.JSONEncodeError:
        pass
    # orjson takes no huge integer, no half of an emoji and no key but text. The reader does.
    try:
        return json.dumps(_with_text_keys(row), separators=(",", ":")).encode() + b"\n"
    except RecursionError:
        raise BadInput(f"{TABLE}, row {place}: {TOO_DEEP}.") from None


def _plain(value: Any) -> Any:
    """A value that JSON lacks, as it would be read from a Parquet file."""
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, datetime):
        return datetime.isoformat(naive_utc(datetime.combine(value, value.timetz())))
    if hasattr(value, "tolist"):
        # NumPy would give a time in nanoseconds as a number.
        is_time = str(getattr(value, "dtype", "")) == "datetime64[ns]"
        return (value.astype("datetime64[us]") if is_time else value).tolist()
    if hasattr(value, "model_dump"):
        return value.model_dump()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if isinstance(value, tuple):
        return list(value)
    return orjson.loads(json_text(value))


def _with_text_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _with_text_keys(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_text_keys(item) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    return _with_text_keys(_plain(value))
