"""The parts of one message: text, thinking, media, tool calls and their results."""

from typing import Any

from truerate.traces.faults import json_text
from truerate.traces.model import Message, Role, ToolCall
from truerate.traces.readers.chat_shapes import (
    CALLS,
    MEDIA,
    PARTS,
    RESULTS,
    TEXTS,
    THOUGHTS,
    as_text,
    first_of,
    kind_of,
)
from truerate.traces.readers.field_names import without
from truerate.traces.readers.tool_turns import ToolTurns

_TEXT_KEYS = ("text", "content", "refusal", "value")
# Gemini and Bedrock give a part no type. Its one filled key says what it is.
_KEYED = {
    **dict.fromkeys(("functionCall", "function_call", "toolUse"), "tool_call"),
    **dict.fromkeys(("functionResponse", "function_response", "toolResult"), "tool_result"),
    **dict.fromkeys(("inlineData", "inline_data", "fileData", "file_data"), "file"),
    **dict.fromkeys(("reasoningContent", "cachePoint"), "reasoning"),
    **dict.fromkeys(("executableCode", "executable_code"), "code"),
    **dict.fromkeys(("codeExecutionResult", "code_execution_result"), "code_result"),
    **{kind: kind for kind in ("image", "audio", "video", "document", "guardContent")},
}
_SIGNATURES = frozenset(("thoughtSignature", "thought_signature"))
_SOURCES = frozenset(("source", "source-url", "source-document"))
_ATTACHED = {"images": "image", "experimental_attachments": "file"}


class Parts:
    """Reads one message's parts. Those that hold tools' results make several messages."""

    __slots__ = (
        *("_cited", "_done", "_results", "_role", "_tools"),
        *("calls", "left_out", "texts", "unknown"),
    )

    def __init__(self, role: Role, tools: ToolTurns) -> None:
        self.texts: list[str] = []
        self.calls: list[ToolCall] = []
        self.left_out = False
        # The names of parts that were not understood.
        self.unknown: list[str] = []
        self._role, self._tools = role, tools
        self._done: list[Message] = []
        # Whether the part before this one had citations, or None if it was not text.
        self._cited: bool | None = None
        # The results of `calls`, which follow them.
        self._results: list[Message] = []

    def messages(self) -> list[Message]:
        if self.texts or self.calls:
            self._done.append(Message(self._role, "\n".join(self.texts), tuple(self.calls)))
        self._done += self._results
        self.texts, self.calls, self._results = [], [], []
        return self._done

    def add(self, part: Any) -> None:
        if type(part) is not dict:
            self._say(as_text(part))
            return
        kind, part = _typed(part)
        cited, self._cited = self._cited, None
        if kind in THOUGHTS or part.get("thought") is True:
            pass
        elif kind == "step-start":
            if self._results:
                self.messages()
        elif kind in TEXTS and (len(part) == 1 or any(key in part for key in _TEXT_KEYS)):
            self._say(as_text(first_of(part, *_TEXT_KEYS)))
            self._cited = bool(part.get("citations"))
            if cited is not None and (cited or self._cited):  # Anthropic cuts a sentence at each.
                self.texts[-2:] = ["".join(self.texts[-2:])]
        elif kind in CALLS:
            self.calls.append(self._tools.call(part))
        elif kind in RESULTS or kind.endswith("_tool_result"):
            self._add_result(part)
        elif kind in MEDIA:
            self._add_media(kind, part)
        elif kind.startswith("tool-") or kind == "dynamic-tool" or kind.endswith("_call"):
            self._add_call_with_result(kind, part)
        else:
            self._add_rare(kind, part)

    def add_attachments(self, message: dict[str, Any]) -> None:
        if audio := message.get("audio"):
            self.add({"type": "audio"})
            if type(audio) is dict and audio.get("transcript"):
                self.add(as_text(audio["transcript"]))
        for key, kind in _ATTACHED.items():
            if type(attached := message.get(key)) is list:
                for _ in attached:
                    self.add({"type": kind})

    def _add_rare(self, kind: str, part: dict[str, Any]) -> None:
        if kind == "code":
            self.calls.append(self._tools.call({"name": "code_execution", "args": part}))
        elif kind == "code_result":
            failed = part.get("outcome") not in (None, "OUTCOME_OK")
            self._add_result(part | {"name": "code_execution", "is_error": failed})
        elif kind == "guardContent":
            self.add(part.get("text") or part)
        elif kind in _SOURCES:
            source = part["source"] if type(part.get("source")) is dict else part
            self._say(f"[source: {as_text(first_of(source, 'url', 'title', 'source'))}]")
        else:
            if kind != "search_result":  # A passage with its title, which reads well as it is.
                self.unknown.append(kind)
            self._say(json_text(part))

    def _say(self, text: str) -> None:
        if self._results:
            self.messages()
        self.texts.append(text)

    def _add_media(self, kind: str, part: dict[str, Any]) -> None:
        source = part.get("source")
        if isinstance(source, dict) and source.get("type") == "text":
            self._say(as_text(source.get("data")))
        else:
            self.left_out = True
            self._say(f"[{MEDIA[kind]} left out]")

    def _add_call_with_result(self, kind: str, part: dict[str, Any]) -> None:
        """Vercel's messages, and tools that a provider runs itself, keep the two in one part."""
        if isinstance(inner := part.get("toolInvocation"), dict):
            part = inner
        elif kind.startswith("tool-"):
            part = part | {"name": kind.removeprefix("tool-")}
        self.calls.append(self._tools.call(part))
        if error := first_of(part, "errorText", "error"):
            self._add_result(part | {"content": error, "is_error": True})
        elif first_of(part, "output", "result") is not None:
            self._add_result(part)

    def _add_result(self, part: dict[str, Any]) -> None:
        body = first_of(part, "content", "output", "response", "result", "value")
        failed = part.get("is_error") or part.get("status") == "error"
        if kind_of(part) == "tool-result" and kind_of(body) and body.keys() == {"type", "value"}:
            body, failed = body["value"], body["type"].startswith("error")
        if kind_of(part) == "web_search_tool_result" and type(body) is list:
            body = [without(page, ("encrypted_content",)) for page in body]
        inside = Parts("tool", self._tools)
        is_bedrock = "toolUseId" in part
        if type(body) is list and (is_bedrock or all(kind_of(one) in PARTS for one in body)):
            for one in body:
                inside.add(as_text(one["json"]) if type(one) is dict and "json" in one else one)
        else:
            inside.add(as_text(body))
        self.left_out |= inside.left_out
        self.unknown += inside.unknown
        text = "\n".join(["[error]"] * bool(failed) + inside.texts)
        (self._results if self.calls else self._done).append(self._tools.result(part, text))


def body_of(message: dict[str, Any]) -> Any:
    """Its text or its parts. Vercel's older messages repeat their text beside fuller parts."""
    body = first_of(message, "content", "parts", "text", "value", "message", "refusal")
    parts = message.get("parts")
    if not parts and type(invoked := message.get("toolInvocations")) is list:
        parts = [{"type": "tool-invocation", "toolInvocation": one} for one in invoked]
    if not parts or not (body is None or type(body) is str):
        return body
    if not body:
        return parts
    kinds = {kind_of(one) for one in parts} if type(parts) is list else set()
    if kinds <= {None, "text", "step-start", *THOUGHTS}:
        return body
    return parts if "text" in kinds else [*parts, body]


def are_parts(items: list[Any]) -> bool:
    """As against a list that a tool returned."""
    return all(
        kind_of(one) in PARTS or (type(one) is dict and _typed(one)[0] in RESULTS) for one in items
    )


def _typed(part: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """What kind of part it is, and the object that holds its details."""
    if kind := kind_of(part):
        return kind, part
    # An SDK's dump has every key that a part can have, and all but one are null.
    filled = [key for key, value in part.items() if value is not None and key not in _SIGNATURES]
    keyed = next((key for key in filled if key in _KEYED), None)
    if isinstance(part.get("text"), str) and (part["text"] or not keyed):
        return "text", part
    if keyed:
        return _KEYED[keyed], part[keyed] if isinstance(part[keyed], dict) else part
    return str(part.get("part_kind") or next(iter(filled), "reasoning")), part
