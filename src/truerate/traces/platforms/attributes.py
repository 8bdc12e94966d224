"""A span's attributes, in the OpenInference or the OpenTelemetry GenAI conventions."""

from collections import defaultdict
from typing import Any

from truerate.traces.platforms.base import Step, StepKind, decoded, tables
from truerate.traces.readers.field_names import Record

_KINDS: dict[str, StepKind] = {
    **dict.fromkeys(("llm", "chat", "text_completion", "generate_content"), "llm"),
    **dict.fromkeys(("tool", "execute_tool"), "tool"),
    **dict.fromkeys(("retriever", "retrieval"), "retrieval"),
}
_KIND_KEYS = ("openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind")
_INPUTS = ("gen_ai.tool.call.arguments", "input.value", "traceloop.entity.input", "gen_ai.prompt")
_OUTPUTS = (
    *("gen_ai.tool.call.result", "output.value", "traceloop.entity.output", "gen_ai.completion"),
    "gen_ai.retrieval.documents",
)
_MESSAGES = ("gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.system_instructions")
_WHOLE = frozenset((*_INPUTS[:-1], *_OUTPUTS, *_MESSAGES, "metadata")) - {"gen_ai.completion"}
# A table export keeps these lists in one cell each.
_LISTS = frozenset(("llm.input_messages", "llm.output_messages", "retrieval.documents"))


def flattened(value: Any, key: str = "", into: Record | None = None) -> Record:
    """Exports nest attributes, or write them as `a.0.b`, or mix the two."""
    into = {} if into is None else into
    value = decoded(value) if key in _LISTS else value
    if isinstance(value, dict | list) and key not in _WHOLE:
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            flattened(item, f"{key}.{name}" if key else str(name), into)
    elif value is not None and value == value and value != "__REDACTED__":
        into[key] = value
    return into


def step_of_span(step: Step, flat: Record, kind: Any = None) -> Step:
    """Fills in what the attributes say."""
    asked = _messages(flat, "gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt")
    said = _messages(flat, "gen_ai.output.messages", "llm.output_messages", "gen_ai.completion")
    kind = str(_first(flat, _KIND_KEYS) or kind or ("llm" if asked else "")).lower()
    step.kind = _KINDS.get(kind, "other")
    documents = [
        {"text": one.get("document.content")} for one in _listed(flat, "retrieval.documents")
    ]
    # A tool's arguments and result stay as the text that they were.
    given, made = _first(flat, _INPUTS), _first(flat, _OUTPUTS)
    if step.kind == "tool":
        step.input = _bare(asked) if given is None else given
        step.output = _bare(said) if made is None else made
    else:
        step.input, step.output = asked or decoded(given), documents or said or decoded(made)
    step.system = decoded(flat.get("gen_ai.system_instructions"))
    step.name = _first(flat, ("tool.name", "gen_ai.tool.name")) or step.name
    step.group = _first(flat, ("gen_ai.conversation.id", "session.id"))
    step.fields |= {
        "name": step.name,
        "model": _first(flat, ("gen_ai.response.model", "llm.model_name", "gen_ai.request.model")),
        "metadata": decoded(flat.get("metadata")) or _under(flat, "metadata.") or None,
    }
    return step


def _bare(messages: Any) -> Any:
    """Some tools' spans wrap their arguments, or their result, in one message."""
    listed = tables(messages)
    return (listed[0].get("content") if len(listed) == 1 else None) or messages or None


def _messages(flat: Record, whole: str, inference: str, numbered: str) -> Any:
    if whole in flat:
        return decoded(flat[whole])
    listed = [_under(one, "message.") for one in _listed(flat, inference)]
    role = "user" if numbered == "gen_ai.prompt" else "assistant"
    return [_message(one, role) for one in listed or _listed(flat, numbered)]


def _message(flat: Record, role: str) -> Record:
    parts = [_under(part, "message_content.") for part in _listed(flat, "contents")]
    calls = [_under(call, "tool_call.") or call for call in _listed(flat, "tool_calls")]
    content = flat.get("content")
    if isinstance(content, str) and content.startswith('[{"type"'):
        content = decoded(content)
    return {
        "role": flat.get("role", role),
        "content": parts or content,
        "name": flat.get("name"),
        "tool_call_id": flat.get("tool_call_id"),
        "tool_calls": [call | _under(call, "function.") for call in calls],
    }


def _listed(flat: Record, prefix: str) -> list[Record]:
    items: defaultdict[int, Record] = defaultdict(dict)
    for key, value in _under(flat, f"{prefix}.").items():
        index, _, rest = key.partition(".")
        if index.isdecimal():
            items[int(index)][rest] = value
    return [items[index] for index in sorted(items)]


def _under(flat: Record, prefix: str) -> Record:
    return {key[len(prefix) :]: value for key, value in flat.items() if key.startswith(prefix)}


def _first(flat: Record, keys: tuple[str, ...]) -> Any:
    return next((flat[key] for key in keys if key in flat), None)
