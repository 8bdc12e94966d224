"""What a format module provides."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from truerate.traces.names import Record


class Score(NamedTuple):
    """What a person said of a trace in another tool."""

    name: str
    value: Any
    reason: Any = None
    reviewer: Any = None
    time: Any = None


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[Record], bool]
    # The row with the usual field names, or None when it is no trace (a failed call, say).
    plain: Callable[[Record], Record | None] | None = None
    # For an export with a row for each step: the trace id of each span in a row. The spans of a
    # trace then reach `plain` together, as {"id": ..., "spans": [...]}.
    spans: Callable[[Record], Iterable[tuple[str, Record]]] | None = None
    # The keys from which `plain` can give the id and the time, so that sampling reads no others.
    skim_keys: tuple[str, ...] = ()


PLAIN_ROWS = Format("rows", lambda row: True)
