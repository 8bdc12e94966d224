"""Replacing what the project's `redact` patterns match."""

import re
from collections.abc import Iterable
from typing import Any

import regex

from truerate.errors import BadInput
from truerate.traces.faults import MEGABYTE, BadRow, json_text
from truerate.traces.model import Message, ToolCall, Trace
from truerate.traces.readers.files.json_values import parsed_if_json
from truerate.values import digest

REDACTED = "[redacted]"
# For one pattern on one text. A pattern that takes linear time needs a small part of it.
_SECONDS, _SECONDS_A_MEGABYTE = 2.0, 2.0
_LEADING_RUN = re.compile(r"(?:\[\^?(?:[^\\\[\]]|\\.)+\]|\\[wWdDsS])\+")


class TooSlow(BadInput):
    """A pattern was cut off, so the text may still hold what it should hide."""


class Redactor:
    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = [_compiled(pattern) for pattern in patterns]

    def trace(self, trace: Trace) -> Trace:
        if not self._patterns:
            return trace
        try:
            return self._trace(trace)
        except TooSlow as error:
            raise BadRow(error.message.removesuffix(".")) from None

    def _trace(self, trace: Trace) -> Trace:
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
        seconds = _SECONDS + _SECONDS_A_MEGABYTE * len(text) / MEGABYTE
        for number, pattern in enumerate(self._patterns, 1):
            try:
                text = pattern.sub(_mark, text, timeout=seconds)
            except TimeoutError:
                # The pattern itself may spell out a secret.
                raise TooSlow(
                    f"pattern {number} of `redact` in truerate.toml was cut off after "
                    f"{seconds:.0f} s on a text of {len(text):,} characters. Give its repeats a "
                    "bound, such as {1,64} for +."
                ) from None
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


def _mark(match: regex.Match[str]) -> str:
    return REDACTED if match[0] else ""


def _compiled(pattern: str) -> regex.Pattern[str]:
    try:
        re.compile(pattern)
        return regex.compile(_without_retries(pattern))
    except (re.error, regex.error) as error:
        raise BadInput(
            f"truerate.toml: project.redact: {pattern!r} is not a regular expression: {error}."
        ) from None


def _without_retries(pattern: str) -> str:
    """The same matches, without trying again from each character of a long word.

    A pattern such as `\\w+@...` that fails at the start of a word fails all through it. Trying
    each place takes quadratic time, which is minutes on a long hex string.
    """
    run = _LEADING_RUN.match(pattern)
    return f"{pattern}|{run[0]}(*SKIP)(*FAIL)" if run and "|" not in pattern else pattern
