"""What a format module provides."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from truerate.traces.faults import BadRow
from truerate.traces.readers.field_names import Record
from truerate.traces.readers.files.json_values import parse_json, parsed_cell

StepKind = Literal["llm", "tool", "retrieval", "other"]


class Score(NamedTuple):
    """What a person, or a judge, said of a trace in another tool."""

    name: str
    value: Any
    reason: Any = None
    reviewer: Any = None
    time: Any = None
    by_judge: bool = False
    # A judge's word, where `value` is its number.
    label: Any = None


@dataclass(slots=True)
class Step:
    """One span, run or observation of a trace."""

    trace_id: Any
    id: Any = None
    parent: Any = None
    kind: StepKind = "other"
    name: Any = None
    start: Any = None
    input: Any = None
    output: Any = None
    system: Any = None
    group: Any = None
    fields: Record = field(default_factory=dict)
    scores: list[Score] = field(default_factory=list)


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[Record], bool]
    # The row with the usual field names, or None when it is no trace (a failed call, say).
    plain: Callable[[Record], Record | None] | None = None
    # In place of `plain`, for an export that spreads a trace over rows and files.
    steps: Callable[[Record], Iterable[Step]] | None = None
    # Whether users choose the names of the fields, and so may have to say which is which.
    free_form: bool = False
    # Beside files of that format, this one's rows are `steps` of the same traces. Alone, `plain`.
    joins: "Format | None" = None
    # An export may have files that only describe it.
    is_data: bool = True
    # Each row is a score of a trace that lies in another file.
    is_scores: bool = False


PLAIN_ROWS = Format("", lambda row: True, free_form=True)


def decoded(value: Any) -> Any:
    """A value that the tool stored as JSON, perhaps twice over, or else as bare text."""
    for _ in range(2):
        if isinstance(value, str) and value[:1] == value[-1:] == '"':
            try:
                value = parse_json(value)
            except BadRow:
                break
    return None if value == "null" else parsed_cell(value)


def table(value: Any) -> Record:
    value = decoded(value)
    return value if isinstance(value, dict) else {}


def tables(value: Any) -> list[Record]:
    value = decoded(value)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def apart_from(row: Record, keys: frozenset[str]) -> Record:
    return {key: value for key, value in row.items() if value is not None and key not in keys}
