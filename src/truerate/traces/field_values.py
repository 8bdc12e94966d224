"""A trace's fields as plain values under dotted names."""

from collections.abc import Iterator, Mapping
from typing import Any

from truerate.traces.readers.field_names import path_to, value_at
from truerate.traces.readers.files.json_values import parsed_if_json

DEEPEST_FIELD = 3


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
