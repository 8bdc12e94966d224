"""The one trace model, and its form as a table row."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, Self

import orjson

from truerate.settings import FieldMapping
from truerate.traces.faults import json_text
from truerate.traces.field_values import field_at, is_source_file
from truerate.traces.readers.field_names import GROUPS, IDS, SYSTEMS, TIMES, plain_name
from truerate.traces.turns import copy_key, turn_marks
from truerate.values import digest

Role = Literal["system", "user", "assistant", "tool"]

# Column -> DuckDB type. `content` and `fields` hold JSON.
TRACE_COLUMNS = {
    "trace_id": "VARCHAR",
    "content_hash": "VARCHAR",
    "group_id": "VARCHAR",
    "time": "TIMESTAMP",
    "content": "VARCHAR",
    "fields": "VARCHAR",
    "turns": "VARCHAR",
    "copy_key": "VARCHAR",
    "source_file": "VARCHAR",
}


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: str


@dataclass(frozen=True, slots=True)
class Message:
    role: Role
    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    # For a tool's result: the tool that gave it.
    name: str | None = None


@dataclass(frozen=True, slots=True)
class Trace:
    """One recorded interaction. Times are UTC, here and in every table."""

    id: str
    messages: tuple[Message, ...]
    context: tuple[str, ...] = ()
    fields: Mapping[str, Any] = field(default_factory=dict)
    group: str | None = None
    time: datetime | None = None
    # Kept out of `fields`: a name such as fails.csv must reach no reviewer.
    source_file: str | None = field(default=None, compare=False)

    @property
    def content(self) -> dict[str, Any]:
        """What makes two traces exact duplicates: the messages and the retrieved context."""
        return {
            "messages": [_message_content(message) for message in self.messages],
            "context": self.context,
        }

    @property
    def content_hash(self) -> str:
        return digest(self.content)

    def field_value(self, path: str) -> Any:
        """A field by its name or by `a.b.c`; None when the trace lacks it."""
        if path in self.fields:
            return self.fields[path]
        value: Any = self.fields
        for key in path.split("."):
            value = value.get(key) if isinstance(value, Mapping) else None
        return value

    def named(self, name: str, mapping: FieldMapping | None = None) -> Any:
        """What its row held under this name, even if that became its id, group or time."""
        if (value := field_at(self.fields, name)) is not None:
            return value
        if is_source_file(name):
            return self.source_file
        if self.needs_messages_for(name):
            return next((one.text for one in self.messages if one.role == "system"), None)
        for part, usual in (("id", IDS), ("group", GROUPS), ("time", TIMES)):
            mapped = getattr(mapping, part, None)
            if plain_name(name) in ((part, plain_name(mapped)) if mapped else usual):
                return getattr(self, part)
        return None

    @staticmethod
    def needs_messages_for(name: str) -> bool:
        """A column of such a name was read as the system prompt, unless it named a system."""
        return plain_name(name) in SYSTEMS

    def to_row(self) -> dict[str, Any]:
        content = self.content
        return {
            "trace_id": self.id,
            "content_hash": digest(content),
            "group_id": self.group,
            "time": self.time,
            "content": orjson.dumps(content).decode(),
            "fields": json_text(self.fields),
            "turns": turn_marks(content["messages"]),
            "copy_key": copy_key(content),
            "source_file": self.source_file,
        }

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        content = orjson.loads(row["content"])
        messages = tuple(
            Message(
                message["role"],
                message["text"],
                tuple(ToolCall(**call) for call in message.get("tool_calls", ())),
                message.get("name"),
            )
            for message in content["messages"]
        )
        return cls(
            row["trace_id"],
            messages,
            tuple(content["context"]),
            orjson.loads(row["fields"]),
            row["group_id"],
            row["time"],
            row.get("source_file"),
        )


def _message_content(message: Message) -> dict[str, Any]:
    content: dict[str, Any] = {"role": message.role, "text": message.text}
    if message.tool_calls:
        content["tool_calls"] = [
            {"name": call.name, "arguments": call.arguments} for call in message.tool_calls
        ]
    if message.name:
        content["name"] = message.name
    return content
