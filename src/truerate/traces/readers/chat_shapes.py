"""Telling chat, in the shapes that providers and frameworks give it, from other JSON."""

from typing import Any

from truerate.traces.model import Role

ROLES: dict[str, Role] = {
    **dict.fromkeys(("user", "human", "customer", "client", "caller"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "agent", "gpt", "chatbot"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "ipython"), "tool"),
}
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
ENVELOPES = ("messages", "contents", "message", "body", "input", "output")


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
    return any(key in first for key in marks) or type(first_of(first, "message", "content")) is dict


def is_envelope(value: dict[str, Any], key: str) -> bool:
    """Whether this is a request or a reply, with its messages under `key`."""
    if key == "input":
        return "model" in value
    if key == "output":
        return value.get("object") == "response" or ("model" in value and is_chat(value[key]))
    return is_chat(value[key])


def is_chat(value: Any) -> bool:
    if type(value) is dict:
        return (
            bool(speaker_of(value))
            or any(are_choices(value.get(key)) for key in ("choices", "candidates", "generations"))
            or any(value.get(key) and is_envelope(value, key) for key in ENVELOPES)
        )
    if type(value) is not list or not value:
        return False
    if any(map(speaker_of, value)) or (type(value[0]) is list and any(map(speaker_of, value[0]))):
        return True
    return are_choices(value) or all(kind_of(item) in PARTS for item in value)
