"""The rows inside one JSON object."""

from typing import Any

from truerate.errors import BadInput
from truerate.traces.readers.field_names import (
    CONVERSATIONS,
    IDS,
    INPUTS,
    OUTPUTS,
    Record,
    plain_name,
)

# An API's reply keeps its rows under one of these.
_WRAPPERS = ("data", "traces", "rows", "records", "results", "items", "runs", "examples", "logs")
_OF_A_ROW = frozenset((*IDS, *CONVERSATIONS, *INPUTS, *OUTPUTS))


def wrapped_rows(value: Any) -> list[Any] | None:
    if not isinstance(value, dict):
        return None
    if rows := _from_columns(value):
        return rows
    if isinstance(value.get("eval"), dict) and isinstance(value.get("samples"), list):
        return [inspect_row(value, sample) for sample in value["samples"]]
    if isinstance(inner := value.get("results"), dict) and {"version", "stats"} <= inner.keys():
        return wrapped_rows(inner)  # promptfoo wraps its results twice.
    is_row = {plain_name(key) for key in value} & _OF_A_ROW
    if is_row and not str(value.get("format")).startswith("pmstack.project/"):
        return None
    lists = (value[key] for key in _WRAPPERS if isinstance(value.get(key), list))
    return next((rows for rows in lists if all(isinstance(row, dict) for row in rows)), None)


def _from_columns(table: dict[str, Any]) -> list[Record] | None:
    """A data frame saved by column: pandas numbers the cells, and others list them."""
    columns = list(table.values())
    if len(columns) < 2 and not any(plain_name(key) in CONVERSATIONS for key in table):
        return None
    first = columns[0]
    if isinstance(first, dict) and all(key.isdecimal() for key in first):
        if all(isinstance(cells, dict) and cells.keys() == first.keys() for cells in columns):
            return [{name: cells[key] for name, cells in table.items()} for key in first]
    elif all(isinstance(cells, list) and len(cells) == len(first) > 1 for cells in columns):
        # One trace's input and output can be lists too, but of messages.
        inputs = [cells[0] for name, cells in table.items() if plain_name(name) in INPUTS]
        if inputs and isinstance(inputs[0], str):
            return [dict(zip(table, cells, strict=True)) for cells in zip(*columns, strict=True)]
    return None


def inspect_row(log: Record, sample: Any) -> Any:
    """A sample of an Inspect log, with what only the log's header says of it."""
    return sample | {"eval": log["eval"]} if isinstance(sample, dict) else sample


def rows_of_lists(value: Any, expected: frozenset[str], name: str) -> list[Record] | None:
    """For a file's only object: lists of plain values side by side, as scripts save results."""
    if not isinstance(value, dict):
        return None
    lists = {
        key: cells
        for key, cells in value.items()
        if isinstance(cells, list) and not any(isinstance(cell, dict | list) for cell in cells)
    }
    named = [key for key in value if plain_name(key) in expected | _OF_A_ROW]
    if not lists.keys() >= set(named):
        return None  # It is one row, which happens to hold lists.
    lengths = {key: len(lists[key]) for key in (named if len(named) > 1 else lists)}
    if len(lengths) < 2 or max(lengths.values()) < 2:
        return None
    length, *others = set(lengths.values())
    if others and len(named) > 1:
        listed = ", ".join(f"{key} has {count:,}" for key, count in lengths.items())
        raise BadInput(f"{name}: its lists are not of one length, so they make no rows: {listed}.")
    if others:
        return None
    columns = {key: cells for key, cells in lists.items() if len(cells) == length}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
