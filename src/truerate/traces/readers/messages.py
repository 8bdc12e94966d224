"""Chat messages in every provider's shape, read into the one kind of message."""

from typing import Any

from truerate.traces.faults import json_text
from truerate.traces.model import Message, Role, ToolCall
from truerate.traces.readers import field_names as names
from truerate.traces.readers.chat_shapes import (
    BODIES,
    CALLS,
    ENVELOPES,
    MEDIA,
    PARTS,
    RESULTS,
    ROLES,
    TEXTS,
    THOUGHTS,
    are_choices,
    first_of,
    is_chat,
    is_envelope,
    kind_of,
    speaker_of,
)
from truerate.traces.readers.files.json_values import parsed_cell, parsed_if_json

_CALL_KEYS = frozenset(("id", "call_id", "type", "name", "result", "output", "error"))
_LONE_KEYS = frozenset((*names.INPUTS, *names.OUTPUTS, "text", "content", "result", "message"))


class Conversation:
    """Gathers one trace's messages from its input, its output and whatever else holds some."""

    __slots__ = ("_tools", "left_out", "messages")

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.left_out = False
        self._tools: dict[str, str] = {}

    def add(self, value: Any, role: Role) -> None:
        """`role` is for a value that names none. One that is not chat is kept as its text."""
        if value is None or value == "" or value != value:
            return
        if type(value) is str:
            # An answer that is JSON stays as it was written, unless it is plainly chat.
            inner = parsed_cell(value)
            if inner is value or not (is_chat(inner) and self._add_chat(inner, role)):
                self.messages.append(Message(role, value))
        elif not self._add_chat(value, role):
            self.messages.append(Message(role, as_text(value)))

    def add_turns(self, value: Any) -> None:
        self.add(value if value != "[]" else None, "user")

    def add_question(self, value: Any) -> None:
        """A row may give the question beside a conversation that holds it already."""
        before = len(self.messages)
        self.add(value, "user")
        if before and len(self.messages) == before + 1:
            earlier = self.messages[:before]
            if self.messages[-1] in earlier:
                self.messages.pop()

    def add_reply(self, value: Any) -> None:
        before = len(self.messages)
        self.add(value, "assistant")
        if len(self.messages) == before:
            if not before or self.messages[-1].role != "assistant":
                self.messages.append(Message("assistant"))  # Saying nothing can be the failure.
        elif len(self.messages) == before + 1:
            if before and self.messages[-1] == self.messages[-2]:
                self.messages.pop()
        else:  # An agent's output often holds the whole conversation again.
            asked = [message for message in self.messages[:before] if message.role != "system"]
            reply = self.messages[before:]
            if reply[:before] == self.messages[:before]:
                del self.messages[:before]
            elif reply[: len(asked)] == asked:
                del self.messages[before : before + len(asked)]

    def add_calls(self, calls: Any) -> None:
        """Tool calls from a field of their own, with any results. They precede the answer."""
        at = len(self.messages) - bool(self.messages and self.messages[-1].role == "assistant")
        added = []
        for call in calls if isinstance(calls, list) else [calls] if calls else ():
            made = self._call(call)
            added.append(Message("assistant", "", (made,)))
            result = first_of(call, "result", "output", "error") if isinstance(call, dict) else None
            if result is not None:
                added.append(Message("tool", as_text(result), name=made.name))
        self.messages[at:at] = added

    def add_system(self, value: Any) -> None:
        earlier, self.messages = self.messages, []
        self.add(value, "system")
        self.messages = [new for new in self.messages if new not in earlier] + earlier

    def _add_chat(self, value: Any, role: Role) -> bool:
        if type(value) is list:
            return self._add_list(value, role)
        if type(value) is not dict:
            return False
        if speaker_of(value):
            self._add_message(value, role)
            return True
        for key in ("choices", "candidates", "generations"):
            if role == "assistant" and are_choices(value.get(key)):
                return self._add_choice(value[key][0], role)
        for key in ENVELOPES:
            inner = value.get(key)
            if inner and is_envelope(value, key):
                if role == "user":
                    self.add(
                        first_of(value, "system", "instructions", "systemInstruction"), "system"
                    )
                self.add(inner, role)
                return True
        if len(value) == 1:
            ((key, inner),) = value.items()
            if names.plain_name(key) in _LONE_KEYS and (isinstance(inner, str) or is_chat(inner)):
                self.add(inner, role)
                return True
            if key == "parts":
                self._add_message(value, role)
                return True
        return False

    def _add_list(self, items: list[Any], role: Role) -> bool:
        if not items:
            return True
        first = items[0]
        if type(first) is list and len(items) == 1 and is_chat(first):
            return self._add_list(first, role)
        if type(first) is not dict and type(first) is not list:
            return False
        if not (speaker_of(first) or any(map(speaker_of, items))):
            if are_choices(items):
                return self._add_choice(first, role)
            if not all(kind_of(item) in PARTS for item in items):
                return False
            self._add_message({"content": items}, role)
            return True
        for item in items:
            if type(item) is dict:
                # Nearly every message is this plain, and there are millions of them.
                text, speaker = item.get("content"), item.get("role")
                bare = len(item) == 2 or len(item) - [*item.values()].count(None) == 2
                plain = bare and type(text) is str and type(speaker) is str
                if plain and speaker in ROLES:
                    self.messages.append(Message(ROLES[speaker], text))  # type: ignore[arg-type]
                else:
                    self._add_message(item, role)
            elif speaker_of(item):
                self._add_message({"role": item[0], "content": item[1]}, role)
            elif item is not None:
                self.messages.append(Message(role, as_text(item)))
        return True

    def _add_choice(self, choice: Any, role: Role) -> bool:
        choice = choice[0] if choice and isinstance(choice, list) else choice
        reply = first_of(choice, "message", "content", "text") if isinstance(choice, dict) else None
        if isinstance(reply, dict):
            self._add_message(reply, role)
        elif reply is not None:
            self.add(reply, role)
        return reply is not None

    def _add_message(self, item: dict[str, Any], role: Role) -> None:
        speaker = speaker_of(item)
        if speaker is None and kind_of(item):  # A step such as a tool call, beside the messages.
            item, role = {"content": [item]}, "assistant"
        elif speaker is None and not any(key in item for key in BODIES):
            item = {"content": json_text(item)}
        elif "role" not in item:  # LangChain keeps the message one level down.
            inner = first_of(item, "kwargs", "data")
            item = inner if isinstance(inner, dict) else item
        texts: list[str] = []
        if speaker is not None:
            role = ROLES.get(speaker.strip().lower(), "assistant")
        calls: list[ToolCall] = []
        body = first_of(item, "content", "parts", "text", "value", "message", "refusal")
        results = len(self.messages)
        if type(body) is list and (role != "tool" or all(kind_of(part) in PARTS for part in body)):
            for part in body:
                self._add_part(part, texts, calls)
        elif body is not None:
            texts.append(as_text(body))
        if item.get("audio"):
            self._add_part({"type": "audio"}, texts, calls)
        if not calls and (made := first_of(item, "tool_calls", "toolCalls", "function_call")):
            made = parsed_if_json(made)
            calls = [self._call(call) for call in (made if type(made) is list else [made])]
        text = "\n".join(texts)
        if speaker is not None and speaker.strip().lower() not in ROLES:
            text = f"[{speaker}] {text}"
        if role == "tool" and (texts or len(self.messages) == results):
            self.messages.append(Message(role, text, name=self._tool_name(item)))
        elif texts or calls:
            self.messages.append(Message(role, text, tuple(calls)))

    def _add_part(self, part: Any, texts: list[str], calls: list[ToolCall]) -> None:
        kind = kind_of(part)
        if type(part) is not dict:
            texts.append(as_text(part))
        elif kind in THOUGHTS or part.get("thought") is True:
            pass
        elif kind in TEXTS or (kind is None and isinstance(part.get("text"), str)):
            texts.append(as_text(first_of(part, "text", "content", "refusal")))
        elif kind in CALLS or "functionCall" in part:
            calls.append(self._call(part.get("functionCall") or part))
        elif kind in RESULTS or "functionResponse" in part:
            inner = part.get("functionResponse")
            self._add_result(inner if isinstance(inner, dict) else part)
        elif kind in MEDIA or "inlineData" in part or "inline_data" in part:
            source = part.get("source")
            if isinstance(source, dict) and source.get("type") == "text":
                texts.append(as_text(source.get("data")))
            else:
                self.left_out = True
                texts.append(f"[{MEDIA.get(kind or '', 'file')} left out]")
        else:
            texts.append(json_text(part))

    def _add_result(self, part: dict[str, Any]) -> None:
        body = first_of(part, "content", "output", "response", "result")
        texts: list[str] = ["[error]"] if part.get("is_error") else []
        if type(body) is list and all(kind_of(inner) in PARTS for inner in body):
            for inner in body:
                self._add_part(inner, texts, [])
        else:
            texts.append(as_text(body))
        self.messages.append(Message("tool", "\n".join(texts), name=self._tool_name(part)))

    def _call(self, call: Any) -> ToolCall:
        if not isinstance(call, dict):
            return ToolCall(as_text(call), "")
        inner = call.get("function")
        inner = inner if isinstance(inner, dict) else call
        name = as_text(first_of(inner, "name", "toolName", "tool_name", "tool", "type"))
        if (call_id := first_of(call, "call_id", "toolCallId", "id")) is not None:
            self._tools[str(call_id)] = name
        arguments = first_of(inner, "arguments", "input", "args", "parameters", "input_parameters")
        if arguments is None:  # Whatever else it has must not be lost.
            arguments = {key: inner[key] for key in inner if key not in _CALL_KEYS and inner[key]}
        return ToolCall(name, as_text(arguments))

    def _tool_name(self, result: dict[str, Any]) -> str | None:
        call_id = first_of(result, "tool_call_id", "tool_use_id", "call_id", "toolCallId", "id")
        return as_text(first_of(result, "name", "toolName")) or self._tools.get(str(call_id))


def as_text(value: Any) -> str:
    if type(value) is str:
        return value
    if value is None:
        return ""
    return json_text(value) if isinstance(value, dict | list | bool | bytes) else str(value)
