"""A tool's JSON as an outline of names and values, which reads better than its source."""

import json

import orjson

# Past these, it is shown as it came.
MOST_CHARACTERS = 50_000
MOST_DEPTH = 6

Outline = list[tuple[str, "Outline | str"]]


def outline(text: str) -> Outline | None:
    if len(text) > MOST_CHARACTERS:
        return None
    try:
        # Numbers stay as they were typed, and a repeated name stays visible.
        value = json.loads(
            text, object_pairs_hook=tuple, parse_float=str, parse_int=str, parse_constant=str
        )
        found = _outlined(value, MOST_DEPTH)
    except (ValueError, RecursionError):
        return None
    return None if isinstance(found, str) else found


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()


def _outlined(value: object, depth: int) -> Outline | str:
    if not isinstance(value, tuple | list):
        return as_text(value)
    if not value:
        return "{}" if isinstance(value, tuple) else "[]"
    if not depth:
        raise ValueError("too deep to read as an outline")
    pairs = value if isinstance(value, tuple) else enumerate(value, start=1)
    return [(str(name), _outlined(item, depth - 1)) for name, item in pairs]
