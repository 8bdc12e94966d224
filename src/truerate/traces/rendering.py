"""A trace as the judge sees it.

Stored judge versions depend on every character of this text. If a fault forces a change, raise
`RENDERING`, and have `answer_has_moved` name the traces that it touches.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from html import escape
from typing import Any

import orjson

from truerate.settings import BUILT_IN_INPUTS
from truerate.traces.model import Message, Trace
from truerate.traces.readers.field_names import value_at
from truerate.traces.readers.files.json_values import parsed_cell

RENDERING = 2
# The tags that give a prompt its structure. Text from a trace can neither open nor close one.
OWN_TAGS = frozenset(
    {"trace", "example", "message", "tool_call", "tool_result", "context", "field"}
)


def render_trace(trace: Trace, inputs: Sequence[str], user_word: str) -> str:
    """Retrieved context, then the messages in order, then the named fields."""
    parts = [tagged("context", text) for text in trace.context] if "context" in inputs else []
    parts += _messages(trace.messages, inputs, user_word)
    for name in inputs:
        if name not in BUILT_IN_INPUTS and (value := trace.field_value(name)) is not None:
            parts.append(tagged("field", _field_text(value), name=name))
    return "\n".join(parts)


def plain_text(trace: Trace, source: str) -> str | None:
    """The bare text for a slot, or None where it takes several messages and so needs tags."""
    match source:
        case "input":
            asked = [m for m in _before_output(trace) if m.role in ("user", "assistant") and m.text]
            if [message.role for message in asked] in ([], ["user"]):
                return "".join(message.text for message in asked)
            return None
        case "output":
            answer = trace.messages[len(_before_output(trace)) :][:1]
            if answer and answer[0].tool_calls and not answer[0].text:
                return None
            return "".join(message.text for message in answer)
        case "system":
            return "\n\n".join(m.text for m in trace.messages if m.role == "system")
        case "context":
            return "\n\n".join(trace.context)
        case "conversation" | "tools":
            return None
    value = trace.field_value(source)
    return "" if value is None else _field_text(value)


def item_text(trace: Trace, source: str, steps: Sequence[str]) -> str:
    """One item of the context or of a field, as `refs[0]` names it. Empty where there is none."""
    whole = list(trace.context) if source == "context" else parsed_cell(trace.field_value(source))
    value = value_at({source: whole}, (source, *steps))
    return "" if value is None else _field_text(value)


def render_source(trace: Trace, source: str, user_word: str) -> str:
    """The tagged text for a slot that `plain_text` has none for."""
    if source == "input":
        return "\n".join(_messages(_before_output(trace), ("conversation",), user_word))
    if source == "output":
        steps = trace.messages[len(_before_output(trace)) :]
        return "\n".join(_messages(steps, ("tools",), user_word))
    return render_trace(trace, (source,), user_word)


def answer_has_moved(trace: Trace) -> bool:
    """Whether rendering 1, which took the last assistant text anywhere, gave another answer."""
    said = [at for at, one in enumerate(trace.messages) if one.role == "assistant" and one.text]
    at = len(_before_output(trace))
    return at != said[-1] if said else plain_text(trace, "output") is None


def tagged(tag: str, text: str, **attributes: str) -> str:
    named = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
    return f"<{tag}{named}>\n{defuse(text, OWN_TAGS)}\n</{tag}>"


def defuse(text: str, tags: frozenset[str]) -> str:
    """Writes `&lt;` for the `<` of these tags. Other markup and code stay as they are."""
    return _opening(tags).sub("&lt;", text) if tags and "<" in text else text


@lru_cache(maxsize=64)
def _opening(tags: frozenset[str]) -> re.Pattern[str]:
    names = "|".join(map(re.escape, sorted(tags)))
    return re.compile(rf"<(?=\s*+/?\s*+(?:{names})(?![\w-]))", re.IGNORECASE)


def _before_output(trace: Trace) -> tuple[Message, ...]:
    """All that precedes the product's last answer, which may be empty or only tool calls."""
    messages = trace.messages
    start = len(messages)
    for index in reversed(range(len(messages))):
        message = messages[index]
        if message.role == "user" and start < len(messages):
            break
        if message.role == "assistant":
            follows_text = index and messages[index - 1].role == "assistant"
            if message.text or not (message.tool_calls or follows_text):
                return messages[:index]
            start = index
    return messages[:start]


def _messages(messages: Iterable[Message], inputs: Sequence[str], user_word: str) -> Iterator[str]:
    for message in messages:
        if message.role == "tool":
            if "tools" in inputs:
                named = {"name": message.name} if message.name else {}
                yield tagged("tool_result", message.text, **named)
            continue
        wanted = "system" if message.role == "system" else "conversation"
        # An empty answer is worth seeing; the empty text beside a tool call is not.
        if wanted in inputs and (message.text or not message.tool_calls):
            role = user_word if message.role == "user" else message.role
            yield tagged("message", message.text, role=role)
        if "tools" in inputs:
            for call in message.tool_calls:
                yield tagged("tool_call", call.arguments, name=call.name)


def _field_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS).decode()
