"""Tool calls and their results, each result matched to its own call."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from truerate.traces.model import Message, ToolCall
from truerate.traces.readers.chat_shapes import as_text, first_of
from truerate.traces.readers.files.json_values import parsed_if_json

_NAMES = ("name", "toolName", "tool_name")
_CALL_IDS = ("call_id", "toolCallId", "toolUseId", "id")
_RESULT_IDS = ("tool_call_id", "tool_use_id", *_CALL_IDS)
_NOT_ARGUMENTS = frozenset(("id", "call_id", "type", "name", "result", "output", "error"))


@dataclass(slots=True)
class _Made:
    call: ToolCall
    id: str | None
    result: Message | None = None


class ToolTurns:
    """Ids differ from run to run, so a trace holds none. Names and order do their work."""

    __slots__ = ("_made",)

    def __init__(self) -> None:
        self._made: list[_Made] = []

    def call(self, given: Any) -> ToolCall:
        if not isinstance(given, dict):
            return ToolCall(as_text(given), "")
        inner = first_of(given, "function", "custom")
        if not isinstance(inner, dict):
            inner = given if first_of(given, *_NAMES) else parsed_if_json(given.get("value"))
            inner = inner if isinstance(inner, dict) else given
        arguments = first_of(inner, "arguments", "input", "args", "parameters", "input_parameters")
        if arguments is None:  # Whatever else it has must not be lost.
            arguments = {k: inner[k] for k in inner if k not in _NOT_ARGUMENTS and inner[k]}
        call = ToolCall(as_text(first_of(inner, *_NAMES, "tool", "type")), as_text(arguments))
        call_id = first_of(given, *_CALL_IDS) or first_of(inner, *_CALL_IDS)
        self._made.append(_Made(call, None if call_id is None else str(call_id)))
        return call

    def result(self, given: dict[str, Any], text: str) -> Message:
        call_id = str(first_of(given, *_RESULT_IDS))
        made = next((one for one in reversed(self._made) if one.id == call_id), None)
        name = as_text(first_of(given, "name", "toolName")) or (made.call.name if made else None)
        result = Message("tool", text, name=name)
        if made and made.result is None:
            made.result = result
        return result

    def paired(self, messages: list[Message]) -> list[Message]:
        """A result names its tool, which is enough unless that tool was called twice at once.

        Then each result is put straight after its own call.
        """
        if len(self._made) < 2:
            return messages
        runs = [list(run) for _, run in groupby(messages, lambda m: (m.role, bool(m.tool_calls)))]
        for at in range(len(runs) - 1):
            asking, results = runs[at : at + 2]
            names = [call.name for message in asking for call in message.tool_calls]
            if len(set(names)) < len(names) and results[0].role == "tool":
                runs[at : at + 2] = self._in_turn(asking, results)
        return [message for run in runs for message in run]

    def _in_turn(self, asking: list[Message], results: list[Message]) -> list[list[Message]]:
        calls = [call for message in asking for call in message.tool_calls]
        # Two calls, or two results, may be equal, so they go by identity.
        found = {id(one.call): one.result for one in self._made if one.result}
        taken = {id(result) for result in found.values()}
        loose = [result for result in results if id(result) not in taken]
        if len(results) == len(calls):  # Formats with no ids answer in the order of the calls.
            for call in (call for call in calls if id(call) not in found):
                if own := next((one for one in loose if one.name in (None, call.name)), None):
                    found[id(call)] = own
                    loose.remove(own)
        if loose:
            return [asking, results]
        waiting = {id(result): result for result in results}
        turns = []
        for message in asking:
            for place, call in enumerate(message.tool_calls):
                turns.append(Message(message.role, "" if place else message.text, (call,)))
                if result := waiting.pop(id(found.get(id(call))), None):
                    turns.append(result)
        return [[*turns, *waiting.values()], []]
