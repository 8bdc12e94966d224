"""Anthropic's messages and message batches."""

from collections.abc import Iterator

from truerate.traces.platforms.base import Format, Step, apart_from, table, tables
from truerate.traces.platforms.steps import UNANSWERED
from truerate.traces.readers.field_names import Record

_REPLY_KEYS = frozenset(("type", "role", "content"))
_OWN_BLOCKS = ("tool_use", "tool_result", "thinking")


def _has_reply(row: Record) -> bool:
    is_message = row.get("type") == "message" and "stop_reason" in row
    return bool(tables(row.get("content"))) and (is_message or "messages" in row)


def _plain(row: Record) -> Record:
    if row.get("content") is None:
        return row
    reply = {"role": "assistant", "content": tables(row["content"]) or row["content"]}
    return apart_from(row, _REPLY_KEYS) | {"output": reply}


def _batch_steps(row: Record) -> Iterator[Step]:
    if "params" in row:
        yield Step(row["custom_id"], "request", input=row["params"], fields={UNANSWERED: True})
    elif row["result"]["type"] == "succeeded":
        yield Step(row["custom_id"], "reply", "request", "llm", output=row["result"]["message"])


def _has_own_blocks(row: Record) -> bool:
    blocks = (block for one in tables(row.get("messages")) for block in tables(one.get("content")))
    return any(block.get("type") in _OWN_BLOCKS for block in blocks)


BATCH = Format(
    "Anthropic batch",
    lambda row: (
        "custom_id" in row
        and ("messages" in table(row.get("params")) or "type" in table(row.get("result")))
    ),
    steps=_batch_steps,
)
REPLIES = Format("Anthropic messages", _has_reply, _plain)
CHAT = Format("Anthropic messages", _has_own_blocks, free_form=True)
