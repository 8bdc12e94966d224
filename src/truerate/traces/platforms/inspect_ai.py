"""The samples of Inspect's logs."""

from typing import Any

from truerate.traces.platforms.base import Format, table, tables
from truerate.traces.readers.field_names import Record, id_text

_ATTACHMENT = "attachment://"


def _plain(sample: Record) -> Record | None:
    run, attachments = table(sample.get("eval")), table(sample.get("attachments"))
    messages = [_message(one) for one in tables(sample.get("messages"))]
    # The scorers read `output`, which a solver may have changed since the last message.
    said = [_message(one["message"]) for one in tables(table(sample.get("output")).get("choices"))]
    error = table(sample.get("error")).get("message")
    if error and not any(one["role"] == "assistant" for one in (*messages, *said)):
        return None
    sample_id = id_text(sample["id"])
    is_new = bool(said) and said[0] not in messages
    run_id = run.get("eval_id") or run.get("task_id") or f"{run.get('task')}:{run.get('model')}"
    scores = {name: score["value"] for name, score in table(sample.get("scores")).items()}
    return {
        "id": sample.get("uuid") or f"{run_id}:{sample_id}:{id_text(sample['epoch'])}",
        "timestamp": sample.get("started_at") or run.get("created"),
        # Epochs and models answer the same question, so they stay in one split.
        "group": f"{run.get('task')}:{sample_id}",
        "input": _attached(messages or sample["input"], attachments),
        **({"output": _attached(said[0], attachments)} if is_new else {}),
        "sample_id": sample["id"],
        "epoch": sample["epoch"],
        "task": run.get("task"),
        "model": run.get("model"),
        "target": sample.get("target") or None,
        "metadata": sample.get("metadata") or None,
        "scores": scores or None,
        "error": error,
    }


def _message(message: Record) -> Record:
    """Inspect calls a tool's name its `function`, and keeps a failed tool's words in `error`."""
    error = table(message.get("error")).get("message")
    return {
        "role": message["role"],
        "content": f"[error]\n{error}" if error else message.get("content"),
        "name": message.get("function"),
        "tool_call_id": message.get("tool_call_id"),
        "tool_calls": [
            {"id": call.get("id"), "name": call["function"], "arguments": call.get("arguments")}
            for call in tables(message.get("tool_calls"))
        ],
    }


def _attached(value: Any, attachments: Record) -> Any:
    """Long text is stored once, and referred to by its hash."""
    if not attachments:
        return value
    if isinstance(value, dict):
        return {key: _attached(item, attachments) for key, item in value.items()}
    if isinstance(value, list):
        return [_attached(item, attachments) for item in value]
    if isinstance(value, str) and value.startswith(_ATTACHMENT):
        return attachments.get(value.removeprefix(_ATTACHMENT), value)
    return value


SAMPLES = Format("Inspect log", lambda row: {"eval", "id", "epoch", "input"} <= row.keys(), _plain)
