"""Marks by which copies of a trace and rows of one chat are recognised, with none of their text."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any

from truerate.values import digest

# Starts a mark while the user has said no more than a greeting would.
BRIEF = "~"
BRIEF_BYTES = 30
NO_REPLY = "-"


def turn_marks(messages: Sequence[Mapping[str, Any]]) -> str:
    """A hash of the conversation so far after each question and each reply, joined by spaces.

    System prompts and tools' steps are left out, because a later row often holds other ones. A row
    that stops among its tools' steps ends on its question. The marks are stored, so a change to
    them needs a migration.
    """
    so_far, asked, before = sha256(), 0, None
    marks: list[str] = []
    for message in messages:
        role = message["role"]
        if role not in ("user", "assistant") or "tool_calls" in message:
            continue
        text = message["text"].strip().encode()
        so_far.update(b"\0" + text)
        asked += len(text) if role == "user" else 0
        if marks and role == before:
            marks.pop()
        if marks or role == "user":
            marks.append(BRIEF * (asked <= BRIEF_BYTES) + so_far.hexdigest()[:12])
        before = role
    if marks:
        is_midway = messages[-1]["role"] == "tool" or "tool_calls" in messages[-1]
        if is_midway and before == "assistant":
            marks.pop()
        elif not is_midway and before == "user":
            marks.append(NO_REPLY)
    return " ".join(marks)


def copy_key(content: Mapping[str, Any]) -> str | None:
    """Names a trace's content but for its system prompt, which often holds the date or a name.

    None where there is no system prompt, and the content hash will do.
    """
    rest = [message for message in content["messages"] if message["role"] != "system"]
    return digest({**content, "messages": rest}) if len(rest) < len(content["messages"]) else None
