"""Replacing what the project's `redact` patterns match."""

import re
from collections.abc import Iterable
from typing import Any

from truerate.errors import BadInput
from truerate.traces.faults import json_text
from truerate.traces.model import Message, ToolCall, Trace
from truerate.traces.readers.files.json_values import parsed_if_json
from truerate.values import digest

REDACTED = "[redacted]"


class Redactor:
    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = [_compiled(pattern) for pattern in patterns]

    def trace(self, trace: Trace) -> Trace:
        if not self._patterns:
            return trace
        group = trace.group
        if group and self.text(group) != group:
            group = f"group-{digest(group)}"  # One mark for all would join unrelated groups.
        messages = tuple(
            Message(
                message.role,
                self.text(message.text),
                tuple(
                    ToolCall(call.name, self.text(call.arguments)) for call in message.tool_calls
                ),
                message.name,
            )
            for message in trace.messages
        )
        context = tuple(map(self.text, trace.context))
        json_text(trace.fields)  # Refuses nesting too deep to walk.
        return Trace(trace.id, messages, context, self._value(trace.fields), group, trace.time)

    def text(self, text: str) -> str:
        # JSON inside a string spells é as \u00e9 and a new line as \n, which hides a match.
        if self._patterns and "\\" in text and (inner := parsed_if_json(text)) is not text:
            json_text(inner)
            if (cleaned := self._value(inner)) != inner:
                text = json_text(cleaned)
        for pattern in self._patterns:
            text = pattern.sub(_mark, text)
        return text

    def _value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(str(key)): self._value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._value(item) for item in value]
        if isinstance(value, str):
            return self.text(value)
        if type(value) is int and (cleaned := self.text(str(value))) != str(value):
            return cleaned
        return value


def _mark(match: re.Match[str]) -> str:
    return REDACTED if match[0] else ""


def _compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise BadInput(
            f"truerate.toml: project.redact: {pattern!r} is not a regular expression: {error}."
        ) from None
