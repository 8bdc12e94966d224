"""Chat messages in every provider's shape, read into the one kind of message."""

from typing import Any

from truerate.traces.faults import json_text
from truerate.traces.model import Message, Role
from truerate.traces.readers import field_names as names
from truerate.traces.readers.chat_shapes import (
    BODIES,
    CALLING_ROLES,
    PARTS,
    RESULT_ROLES,
    ROLES,
    SPEAKER_KEYS,
    are_choices,
    envelope_key,
    first_of,
    is_blocked,
    is_chat,
    is_unsigned,
    is_wrapper,
    kind_of,
    speaker_of,
)
from truerate.traces.readers.chat_shapes import as_text as as_text
from truerate.traces.readers.files.json_values import parsed_cell, parsed_if_json
from truerate.traces.readers.message_parts import Parts, are_parts, body_of
from truerate.traces.readers.tool_turns import ToolTurns

_SYSTEM_KEYS = ("system", "instructions", "systemInstruction", "system_instruction")
_LONE_KEYS = frozenset((*names.INPUTS, *names.OUTPUTS, "text", "content", "result", "message"))


class Conversation:
    """Gathers one trace's messages from its input, its output and whatever else holds some."""

    __slots__ = ("_tools", "left_out", "messages", "unknown")

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.left_out = False
        # What was not understood, such as ("role", "planner"). Its text is kept as it came.
        self.unknown: list[tuple[str, str]] = []
        self._tools = ToolTurns()

    def add(self, value: Any, role: Role) -> None:
        """`role` is for a value that names none. One that is not chat is kept as its text."""
        if value is None or value == "" or value != value:
            return
        if type(value) is str:
            # An answer that is JSON stays as it was written, unless it is plainly chat.
            inner = parsed_cell(value)
            if inner is value or not (is_chat(inner) and self._add_chat(inner, role)):
                self._add_text(value, inner, role)
        elif not self._add_chat(value, role):
            self._add_text(as_text(value), value, role)

    def add_turns(self, value: Any) -> None:
        before = len(self.messages)
        self.add(value if value != "[]" else None, "user")
        if len(self.messages) == before + 1 and not self.unknown:
            turns = parsed_cell(value)
            is_nested = type(turns) is list and any(type(one) in (dict, list) for one in turns)
            if is_nested and not is_chat(turns):
                self.unknown.append(("wrapper", "list"))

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
                self.add_reply(None)
        else:  # An agent's output often holds the whole conversation again.
            asked = [message for message in self.messages[:before] if message.role != "system"]
            reply = self.messages[before:]
            if reply[:before] == self.messages[:before]:
                del self.messages[:before]
            elif reply[: len(asked)] == asked:
                del self.messages[before : before + len(asked)]
            elif [one for one in reply if one.role != "system"][: len(asked)] == asked:
                own = (one for one in self.messages[:before] if one.role == "system")
                self.messages = [*(one for one in own if one not in reply), *reply]
            if len(self.messages) == before:  # It held nothing more.
                self.add_reply(None)

    def add_calls(self, calls: Any) -> None:
        """Tool calls from a field of their own, with any results. They precede the answer."""
        at = len(self.messages) - bool(self.messages and self.messages[-1].role == "assistant")
        added = []
        for call in calls if isinstance(calls, list) else [calls] if calls else ():
            made = self._tools.call(call)
            added.append(Message("assistant", "", (made,)))
            result = first_of(call, "result", "output", "error") if isinstance(call, dict) else None
            if result is not None:
                added.append(Message("tool", as_text(result), name=made.name))
        self.messages[at:at] = added

    def add_system(self, value: Any) -> None:
        earlier, self.messages = self.messages, []
        self._add_instructions(value)
        self.messages = [new for new in self.messages if new not in earlier] + earlier

    def _add_instructions(self, value: Any) -> None:
        if type(value) is list and all(type(one) is dict and not speaker_of(one) for one in value):
            value = {"parts": value}
        elif type(value) is dict and value.get("parts"):  # Gemini's SDK gives them the user's role.
            value = {"parts": value["parts"]}
        self.add(value, "system")

    def _add_text(self, text: str, parsed: Any, role: Role) -> None:
        if parsed is not text and is_wrapper(parsed):
            self.unknown.append(("wrapper", next(iter(parsed)) if type(parsed) is dict else "list"))
        self.messages.append(Message(role, text))

    def _add_chat(self, value: Any, role: Role) -> bool:
        if type(value) is list:
            return self._add_list(value, role)
        if type(value) is not dict:
            return False
        if speaker_of(value):
            start = len(self.messages)
            self._add_message(value, role)
            self.messages[start:] = self._tools.paired(self.messages[start:])
            return True
        for key in ("choices", "candidates", "generations"):
            if role == "assistant" and are_choices(value.get(key)):
                return self._add_choice(value[key][0], role)
        if is_blocked(value):
            return True
        if envelope := envelope_key(value):
            if role == "user":
                self._add_instructions(first_of(value, *_SYSTEM_KEYS))
            self.add(value[envelope], role)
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
        if not (speaker_of(first) or any(map(speaker_of, items)) or all(map(is_unsigned, items))):
            if are_choices(items):
                return self._add_choice(first, role)
            if not all(kind_of(item) in PARTS for item in items):
                return False
            self._add_message({"content": items}, role)
            return True
        start = last = len(self.messages)
        for item in items:
            last = len(self.messages)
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
            elif type(item) is list and is_chat(item):
                self._add_list(item, role)
            elif item is not None:
                self.unknown.append(("role", "none"))
                self.messages.append(Message(role, as_text(item)))
        if len(self.messages) == last and ROLES.get(speaker_of(items[-1]) or "") == "assistant":
            self.add_reply(None)
        self.messages[start:] = self._tools.paired(self.messages[start:])
        return True

    def _add_choice(self, choice: Any, role: Role) -> bool:
        choice = choice[0] if choice and isinstance(choice, list) else choice
        reply = first_of(choice, "message", "content", "text") if isinstance(choice, dict) else None
        if isinstance(reply, dict):
            self._add_message(reply, role)
        elif reply is not None:
            self.add(reply, role)
        # A filter leaves nothing but why the reply ended.
        return reply is not None or (
            isinstance(choice, dict)
            and bool(first_of(choice, "finishReason", "finish_reason"))
            and not choice.keys().isdisjoint(("finishReason", "content", "message"))
        )

    def _add_message(self, item: dict[str, Any], role: Role) -> None:
        speaker = speaker_of(item)
        has_body = any(key in item for key in BODIES)
        if speaker is None and kind_of(item):  # A step such as a tool call, beside the messages.
            item, role = {"content": [item]}, "assistant"
        elif speaker is None and not (has_body and item.keys() <= {"content", "parts", "role"}):
            named = first_of(item, *SPEAKER_KEYS)
            self.unknown.append(("role", as_text(named) or "none"))
            item = item if has_body else {"content": json_text(item)}
        elif "role" not in item:  # LangChain keeps the message one level down.
            inner = first_of(item, "kwargs", "data")
            item = inner if isinstance(inner, dict) else item
        body = body_of(item)
        made = first_of(item, "tool_calls", "toolCalls", "function_call")
        said_by, mark = (speaker or role).strip().lower(), ""
        if said_by in CALLING_ROLES:
            role, body, made = "assistant", None, body
        elif said_by in RESULT_ROLES:
            role = "tool"
        elif said_by in ROLES:
            role = ROLES[said_by]
        else:
            role, mark = "assistant", f"[{speaker}] "
            self.unknown.append(("role", str(speaker)))
        parts = Parts(role, self._tools)
        if type(body) is list and (role != "tool" or are_parts(body)):
            for part in body:
                parts.add(part)
        elif type(body) is dict and role != "tool" and is_wrapper(body):
            self.unknown.append(("wrapper", next(iter(body))))
            parts.add(as_text(body))
        elif body is not None:
            parts.add(as_text(body))
        parts.add_attachments(item)
        if made and not parts.calls:
            made = parsed_if_json(made)
            parts.calls = [self._tools.call(x) for x in (made if type(made) is list else [made])]
        if type(garbled := item.get("invalid_tool_calls")) is list:
            parts.calls += map(self._tools.call, garbled)
        self.left_out |= parts.left_out
        self.unknown += (("part", kind) for kind in parts.unknown)
        if mark and (parts.texts or parts.calls):
            parts.texts = [mark + "\n".join(parts.texts)]
        if role != "tool":
            self.messages += parts.messages()
            return
        texts, parts.texts = parts.texts, []
        self.messages += (results := parts.messages())
        if texts or not results:
            self.messages.append(self._tools.result(item, "\n".join(texts)))
