"""LiteLLM's logging payloads, and the rows of its proxy's spend log."""

import re
from functools import lru_cache
from typing import Any

from truerate.traces.platforms.base import Format, decoded, table
from truerate.traces.readers.chat_shapes import as_text
from truerate.traces.readers.field_names import Record

_NOT_CHAT = re.compile(r"embedding|image|audio|speech|transcription|rerank|moderation|mcp|batch")
# Who called, from where and with which key, and what is read into the trace already.
_NOT_KEPT = re.compile(
    r"key|ip_address|user|api_base|metadata|header|token|request|response|messages|time|_id$|^id$",
    re.IGNORECASE,
)


def _plain(row: Record) -> Record | None:
    status = row.get("status") or table(row.get("metadata")).get("status")
    if status == "failure" or _NOT_CHAT.search(row.get("call_type") or ""):
        return None
    # The proxy's table keeps `messages` empty, and the request in a column of its own.
    asked = decoded(row.get("messages")) or table(row.get("proxy_server_request"))
    said = decoded(row.get("response"))
    # A model that says nothing still has a reply. With none, the log did not keep it.
    if not said or _is_withheld(asked) or _is_withheld(said):
        asked = said = None
    return {
        "id": row.get("id") or row.get("request_id"),
        "timestamp": row["startTime"],
        # The library puts a caller's session id in `trace_id`; the proxy has a column for it.
        "session_id": row.get("session_id") or row.get("trace_id"),
        "input": asked or None,
        "output": said or None,
        "tags": decoded(row.get("request_tags")) or None,
    } | {
        key: value
        for key, value in row.items()
        if isinstance(value, str | int | float) and _is_kept(key)
    }


@lru_cache(maxsize=1024)
def _is_kept(key: str) -> bool:
    return not _NOT_KEPT.search(key)


def _is_withheld(value: Any) -> bool:
    return value == "redacted-by-litellm" or '"redacted-by-litellm"' in as_text(value)


LOGS = Format(
    "LiteLLM logs",
    lambda row: (
        "startTime" in row and ("call_type" in row or {"messages", "response"} <= row.keys())
    ),
    _plain,
)
