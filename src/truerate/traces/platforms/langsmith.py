"""LangSmith's runs and feedback."""

from collections.abc import Iterator
from typing import Any

from truerate.traces.platforms.base import (
    Format,
    Score,
    Step,
    StepKind,
    apart_from,
    decoded,
    table,
    tables,
)
from truerate.traces.platforms.steps import UNFINISHED
from truerate.traces.readers.field_names import GROUPS, Record, plain_name
from truerate.traces.readers.layout import SCORES

_KINDS: dict[str, StepKind] = {"llm": "llm", "tool": "tool", "retriever": "retrieval"}
# `session_id` is the project, and `feedback_stats` an average of people's and models' scores.
_NOT_KEPT = frozenset(
    ("id", "trace_id", "parent_run_id", "start_time", "inputs", "outputs", "extra", "events")
) | {
    "session_id",
    "feedback",
    "feedback_stats",
    "serialized",
    "child_runs",
    "inputs_preview",
    "outputs_preview",
    "parent_run_ids",
    "thread_id",
    "manifest",
    # Signed links, which let whoever has them read the run.
    "attachments",
    "share_url",
}


def _steps(run: Record, above: Step | None = None) -> Iterator[Step]:
    metadata = table(table(run.get("extra")).get("metadata")) or table(run.get("metadata"))
    kind = _KINDS.get(run["run_type"].lower(), "other")
    # The newer API lists every ancestor, from the root down.
    ancestors = decoded(run.get("parent_run_ids")) or [run.get("parent_run_id")]
    parent = ancestors[-1] or (above.id if above else None)
    threads = (metadata[key] for key in metadata if plain_name(key) in GROUPS)
    is_pending = str(run.get("status")).lower() == "pending"
    step = Step(
        run.get("trace_id") or (above.trace_id if above else ancestors[0] or run["id"]),
        run["id"],
        parent,
        kind,
        run.get("name"),
        run.get("start_time"),
        decoded(run.get("inputs")),
        _result(run) if kind == "tool" else decoded(run.get("outputs")),
        group=run.get("thread_id") or next(threads, None),
        fields=apart_from(run, _NOT_KEPT) | {"metadata": metadata or None, UNFINISHED: is_pending},
        scores=[_score(one) for one in tables(run.get("feedback"))],
    )
    yield step
    for child in tables(run.get("child_runs")):
        yield from _steps(child, step)


def _result(run: Record) -> Any:
    outputs = table(run.get("outputs"))
    result = outputs.get("output", outputs or run.get("error"))
    if isinstance(result, dict) and result.get("type") == "tool":
        return result.get("content")
    return result


def _score(feedback: Record) -> Score:
    source = table(feedback.get("feedback_source"))
    number, word = feedback.get("score"), feedback.get("value")
    reviewer = source.get("user_name") or source.get("user_id")
    time = feedback.get("modified_at") or feedback.get("created_at")
    score = Score(feedback["key"], number, feedback.get("comment"), reviewer, time)
    # Evaluators write "model" and scripts "api". People use the app.
    if source.get("type", "app") != "app":
        return score._replace(by_judge=True, label=word)
    return score._replace(value=word) if isinstance(word, str) and word else score


def _plain_feedback(row: Record) -> Record | None:
    target = row.get("trace_id") or row["run_id"]
    return {"trace_id": target, SCORES: [_score(row)]} if target else None


RUNS = Format(
    "LangSmith runs", lambda row: {"id", "run_type", "inputs"} <= row.keys(), steps=_steps
)
FEEDBACK = Format(
    "LangSmith feedback",
    lambda row: {"run_id", "key"} <= row.keys() and ("score" in row or "value" in row),
    _plain_feedback,
    is_scores=True,
)
