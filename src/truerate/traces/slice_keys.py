"""Which slice a trace is in. Each is in exactly one, so that slices add up to the whole."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import orjson

from truerate.errors import BadInput
from truerate.traces.field_values import items_of, value_text
from truerate.traces.readers.files.json_values import parsed_cell
from truerate.values import digest

# One value for each field, or None where the trace has none.
SliceKey = tuple[str | None, ...]
# The slice that all the small ones fold into. No trace's own key is empty.
OTHER: SliceKey = ()

MOST_FIELDS = 3
MOST_SLICES = 50
FEWEST_TRACES = 30
# Where all the traces are labelled ones, which are far fewer.
FEWEST_LABELLED = 10
LONGEST_VALUE = 80


def slice_fields(given: Iterable[str]) -> tuple[str, ...]:
    """
    >>> slice_fields(["system, lang", "system"])
    ('system', 'lang')
    """
    names = tuple(dict.fromkeys(name.strip() for one in given for name in one.split(",")))
    if "" in names:
        raise BadInput("--by takes a field's name, or several with commas between them.")
    if len(names) > MOST_FIELDS:
        raise BadInput(f"--by takes at most {MOST_FIELDS} fields, not {len(names)}.")
    return names


def slice_value(value: Any) -> str | None:
    """A list is the set of its items.

    >>> [slice_value(one) for one in (1.0, " ", ["b", "a", "b"], "['a']", [], {"b": 1})]
    ['1', None, 'a, b', 'a', None, '{"b":1}']
    """
    return _of_plain(value) if value is None or isinstance(value, str | int) else _spelled(value)


def _spelled(value: Any) -> str | None:
    texts = {_of_item(parsed_cell(item)) for item in items_of(value)}
    text = ", ".join(sorted(filter(None, texts)))
    # The digest keeps two long values apart.
    return f"{text[:LONGEST_VALUE]}… {digest(text)[:6]}" if text[LONGEST_VALUE:] else text or None


_of_plain = lru_cache(maxsize=4096, typed=True)(_spelled)


def _of_item(item: Any) -> str | None:
    if item and isinstance(item, dict | list):
        options = orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS
        return orjson.dumps(item, default=str, option=options).decode()
    return value_text(item)


def large_slices(sizes: Counter[SliceKey], fewest: int = FEWEST_TRACES) -> list[SliceKey]:
    """Those that keep their names, largest first. Size alone decides, never a verdict or label."""
    large = [key for key, size in sizes.items() if size >= fewest]
    return sorted(large, key=lambda key: (-sizes[key], repr(key)))[:MOST_SLICES]
