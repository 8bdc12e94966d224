"""Messages that OpenTelemetry's GenAI conventions put in a span's events."""

from collections.abc import Iterable
from typing import Any

from truerate.traces.platforms.base import decoded, table, tables
from truerate.traces.readers.field_names import Record

_ROLES = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}
_PART_KEYS = ("type", "text", "toolUse", "toolResult")
# These hold the attributes that other instrumentation puts on the span itself.
_CARRIERS = frozenset(("gen_ai.content.prompt", "gen_ai.content.completion")) | {
    "gen_ai.client.inference.operation.details"
}


def attributes_of_events(events: Iterable[tuple[str | None, Record]]) -> Record:
    """From each event's name and attributes, what the span would hold had it no events."""
    found: Record = {}
    for name, attributes in events:
        body = attributes | table(attributes.get("gen_ai.event.content"))
        if name in _CARRIERS:
            found |= attributes
        elif name in _ROLES and (message := _message(body, _ROLES[name])):
            found.setdefault("gen_ai.input.messages", []).append(message)
        elif name == "gen_ai.choice" and (message := _reply(body)):
            found.setdefault("gen_ai.output.messages", [message])
    return found


def _reply(choice: Record) -> Record | None:
    said = choice.get("message")
    inner = table(said)
    is_message = not inner.keys().isdisjoint(("role", "content", "tool_calls"))
    return _message(
        inner if is_message else choice | {"content": said or choice.get("content")}, "assistant"
    )


def _message(body: Record, role: str) -> Record | None:
    """None if the text was not captured, which is the conventions' default."""
    content, calls = body.get("content"), tables(body.get("tool_calls"))
    if content is None and not calls:
        return None
    # A list of parts comes as JSON in a string. Any other text stays as it was written.
    parts = decoded(content)
    return {
        "role": body.get("role") or role,
        "content": parts if _are_parts(parts) else content,
        "tool_calls": calls,
        "tool_call_id": body.get("id"),
    }


def _are_parts(value: Any) -> bool:
    return bool(tables(value)) and all(
        not one.keys().isdisjoint(_PART_KEYS) for one in tables(value)
    )
