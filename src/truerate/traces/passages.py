"""Retrieved context without the verdicts and labels that were saved inside it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from truerate.traces.faults import json_text
from truerate.traces.field_values import field_at
from truerate.traces.model import Trace
from truerate.traces.readers.field_names import CONTEXTS, id_text, plain_name
from truerate.traces.readers.files.json_values import parsed_if_json


def blind_passages(trace: Trace, hidden: Sequence[str], column: str | None) -> tuple[str, ...]:
    """A passage loses a hidden field that lies in its column, and a copy of one from elsewhere.

    A key that only shares a name with one, such as a retriever's `score`, stays.
    """
    if not (hidden and trace.context):
        return trace.context
    columns = (*CONTEXTS, _plain(column)) if column else CONTEXTS
    inside = {
        name.removeprefix(one)
        for name in map(_plain, hidden)
        for one in columns
        if name.startswith(f"{one}.")
    }
    copies = {
        (_last_name(name), value)
        for name in hidden
        if (value := id_text(field_at(trace.fields, name))) is not None
    }

    def blind(value: Any, path: str = "") -> Any:
        if isinstance(value, list):
            return [blind(item, path) for item in value]
        return dict(kept(value, path)) if isinstance(value, dict) else value

    def kept(pairs: Mapping[str, Any], outer: str) -> Iterator[tuple[str, Any]]:
        for key, item in pairs.items():
            path, held = f"{outer}.{_plain(key)}", parsed_if_json(item)
            if path not in inside and (_last_name(key), id_text(item)) not in copies:
                yield key, item if (shown := blind(held, path)) == held else shown

    passages = ((text, parsed_if_json(text)) for text in trace.context)
    return tuple(text if blind(one) == one else json_text(blind(one)) for text, one in passages)


def _plain(name: str) -> str:
    """With no places in lists, since what one passage holds the others may hold too."""
    return ".".join(part for part in plain_name(name).split(".") if not part.isdecimal())


def _last_name(name: str) -> str:
    return plain_name(name.rpartition(".")[2])
