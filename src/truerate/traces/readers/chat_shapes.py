"""Telling chat, in the shapes that providers and frameworks give it, from other JSON."""

from typing import Any

from truerate.traces.faults import json_text
from truerate.traces.model import Role

ROLES: dict[str, Role] = {
    **dict.fromkeys(("user", "human", "customer", "client", "caller"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "agent", "gpt", "chatbot"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "ipython"), "tool"),
}
# ShareGPT gives a tool's call and its result a turn each.
CALLING_ROLES = frozenset(("function_call", "tool_call"))
RESULT_ROLES = frozenset(("observation", "function_response", "tool_response", "tool_result"))
TEXTS = frozenset(("text", "input_text", "output_text", "refusal"))
CALLS = frozenset(
    ("tool_use", "server_tool_use", "mcp_tool_use", "tool_call", "tool-call", "function_call")
) | {"custom_tool_call"}
RESULTS = frozenset(("tool_result", "mcp_tool_result", "web_search_tool_result", "tool-result")) | {
    "tool_call_response",
    "function_call_output",
    "custom_tool_call_output",
}
# The product's user never saw these, and most providers do not return them.
THOUGHTS = frozenset(("thinking", "redacted_thinking", "reasoning"))
MEDIA = {
    **dict.fromkeys(("image", "image_url", "input_image", "output_image"), "image"),
    **dict.fromkeys(("audio", "input_audio", "output_audio", "audio_url"), "audio"),
    **dict.fromkeys(("video", "video_url"), "video"),
    **dict.fromkeys(("file", "input_file", "document", "blob", "uri", "media"), "file"),
}
PARTS = TEXTS | CALLS | RESULTS | THOUGHTS | MEDIA.keys()
BODIES = ("content", "parts", "text", "value", "message", "tool_calls", "function_call")
ENVELOPES = (
    *("messages", "contents", "message", "body", "input", "output"),
    *("new_message", "newMessage", "content", "request", "raw"),
)
SPEAKER_KEYS = ("role", "from", "speaker", "sender", "author")
# What a call cost and how it ended. An answer that is itself JSON has no such keys.
_BOOKKEEPING = frozenset(
    (
        *("usage_metadata", "usageMetadata", "tokenUsage", "token_usage", "response_metadata"),
        *("finish_reason", "finishReason", "stop_reason", "stopReason"),
        *("prompt_tokens", "completion_tokens", "input_tokens", "output_tokens", "total_tokens"),
        *("eval_count", "part_kind"),
    )
)


def as_text(value: Any) -> str:
    if type(value) is str:
        return value
    if value is None:
        return ""
    return json_text(value) if isinstance(value, dict | list | bool | bytes) else str(value)


def first_of(item: dict[str, Any], *keys: str) -> Any:
    for key in keys:
        if (value := item.get(key)) is not None:
            return value
    return None


def kind_of(part: Any) -> str | None:
    kind = part.get("type") if type(part) is dict else None
    return kind if type(kind) is str else None


def speaker_of(item: Any) -> str | None:
    """Who says it, if this is a message at all."""
    if type(item) is list:  # LangChain's ["human", "Hello"].
        return item[0] if len(item) == 2 and type(item[0]) is str and item[0] in ROLES else None
    if type(item) is not dict:
        return None
    role = item.get("role")
    if type(role) is str:
        return role if any(key in item for key in BODIES) or len(item) == 1 else None
    if type(role := item.get("from")) is str and role in CALLING_ROLES | RESULT_ROLES:
        return role
    if item.get("lc") and isinstance(path := item.get("id"), list) and path:
        role = str(path[-1]).removesuffix("Chunk").removesuffix("Message")
    else:
        role = first_of(item, "from", "speaker", "sender", "author", "type")
        if not any(key in item for key in (*BODIES, "data")):
            return None
    return role if type(role) is str and role.lower() in ROLES else None


def are_choices(options: Any) -> bool:
    """A model's replies, as against the options of a quiz."""
    first = options[0] if type(options) is list and options else None
    first = first[0] if type(first) is list and first else first
    if type(first) is not dict:
        return False
    marks = ("finish_reason", "finishReason", "generation_info")
    if any(key in first for key in marks):
        return True
    # Only the first choice is read, so a list of turns or of records must not pass for choices.
    reply = first_of(first, "message", "content")
    is_message = type(reply) is dict and (speaker_of(reply) or any(key in reply for key in BODIES))
    return bool(is_message) and first.keys().isdisjoint(SPEAKER_KEYS)


def envelope_key(value: dict[str, Any]) -> str | None:
    for key in ENVELOPES:
        # A reply whose output is empty is still a reply.
        if (value.get(key) or (key == "output" and key in value)) and _is_envelope(value, key):
            return key
    return None


def _is_envelope(value: dict[str, Any], key: str) -> bool:
    """Whether this is a request or a reply, with its messages under `key`."""
    if key == "input":
        return "model" in value or _are_messages(value[key])
    if key == "raw":  # promptfoo's prompt.
        return "label" in value and value.keys() <= {"raw", "label", "display", "id", "config"}
    if key == "content":
        return type(value[key]) is dict and bool(speaker_of(value[key]))
    if key == "output":
        return (
            value.get("object") == "response"
            or "tokenUsage" in value
            or (type(value.get("cached")) is bool and len(value) == 2)
            or _are_messages(value[key])
            or (("model" in value or "stopReason" in value) and is_chat(value[key]))
        )
    return is_chat(value[key])


def _are_messages(value: Any) -> bool:
    return type(value) is list and any(type(one) is dict and speaker_of(one) for one in value)


def is_unsigned(item: Any) -> bool:
    """Gemini lets a lone question go without a role."""
    if type(item) is not dict or item.get("role") or item.keys() - {"role"} != {"parts"}:
        return False
    parts = item["parts"]
    return type(parts) is list and any(type(one) is dict and "text" in one for one in parts)


def is_blocked(value: dict[str, Any]) -> bool:
    """Gemini's reply to a question that its filter stopped."""
    feedback = first_of(value, "promptFeedback", "prompt_feedback")
    return type(feedback) is dict and bool(first_of(feedback, "blockReason", "block_reason"))


def is_wrapper(value: Any, depth: int = 4) -> bool:
    """Whether JSON that is not chat has a message, or a model call's bookkeeping, inside it."""
    if type(value) is dict:
        if not _BOOKKEEPING.isdisjoint(value) or (
            "role" in value and (value["role"] == "assistant" or speaker_of(value))
        ):
            return True
        value = list(value.values())
    return bool(depth) and type(value) is list and any(is_wrapper(x, depth - 1) for x in value[:50])


def is_chat(value: Any) -> bool:
    if type(value) is dict:
        return (
            bool(speaker_of(value))
            or any(are_choices(value.get(key)) for key in ("choices", "candidates", "generations"))
            or envelope_key(value) is not None
            or is_blocked(value)
        )
    if type(value) is not list or not value:
        return False
    if any(map(speaker_of, value)) or (type(value[0]) is list and any(map(speaker_of, value[0]))):
        return True
    return are_choices(value) or all(kind_of(one) in PARTS or is_unsigned(one) for one in value)
