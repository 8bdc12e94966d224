"""A trace's fields as plain values under dotted names."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from truerate.traces.readers.field_names import id_text, path_to, plain_name, value_at
from truerate.traces.readers.files.json_values import parsed_cell, parsed_if_json

DEEPEST_FIELD = 3
SOURCE_FILE = "source_file"
# pandas writes a column of whole numbers this way once it has a blank.
_WHOLE = re.compile(r"(-?(?:0|[1-9]\d*))\.0")


def is_source_file(name: str) -> bool:
    return plain_name(name) == plain_name(SOURCE_FILE)


def value_text(value: Any) -> str | None:
    """One spelling of a value, whether it came from JSON or from a spreadsheet.

    >>> [value_text(one) for one in (1.0, "1.0", "1.10", "007", True, " TRUE", " ")]
    ['1', '1', '1.10', '007', 'true', 'true', None]
    """
    text = id_text(value)
    if text is None:
        return None
    if text.lower() in ("true", "false"):
        return text.lower()
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


def items_of(value: Any) -> list[Any]:
    """A list's items, also when a cell holds it as text. Any other value is its own one item."""
    held = parsed_cell(value)
    return held if isinstance(held, list) else [value]


def field_at(fields: Mapping[str, Any], name: str) -> Any:
    """A field as the readers find it: in any spelling, and inside JSON that is held as text."""
    path = (name,) if name in fields else path_to(fields, name)
    return value_at(fields, path) if path else None


def flat_fields(
    fields: Mapping[str, Any], inside: tuple[str, ...] = ()
) -> Iterator[tuple[str, str | float]]:
    for name, held in fields.items():
        value, path = parsed_if_json(held), (*inside, name)
        if isinstance(value, dict) and len(path) < DEEPEST_FIELD:
            yield from flat_fields(value, path)
        # A list of tags puts a trace in each of them.
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, str | int | float):
                yield ".".join(path), item
