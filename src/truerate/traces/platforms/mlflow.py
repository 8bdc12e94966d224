"""MLflow 3 traces: `Trace.to_json()`, or the data frame that `search_traces` gives."""

from typing import Any

from truerate.traces.platforms.base import Format, Score, Step, StepKind, decoded, table, tables
from truerate.traces.platforms.steps import STEP_IDS, trace_of_steps
from truerate.traces.readers.field_names import Record
from truerate.traces.readers.layout import SCORES

_KINDS: dict[str, StepKind] = {
    "CHAT_MODEL": "llm",
    "LLM": "llm",
    "TOOL": "tool",
    "RETRIEVER": "retrieval",
}


def _whole(row: Record) -> Record:
    return table(row.get("trace")) or row


def _plain(row: Record) -> Record:
    trace = _whole(row)
    info = table(trace["info"])
    # The previews in `info` stop at 1,000 characters, so a trace with no spans has no content.
    steps = [_step(span) for span in tables(table(trace.get("data")).get("spans"))]
    plain = (trace_of_steps(steps) if steps else None) or {"input": None}
    metadata = table(info.get("trace_metadata"))
    own = metadata | table(info.get("tags"))
    return plain | {
        "id": info["trace_id"],
        "timestamp": info.get("request_time"),
        "group": metadata.get("mlflow.trace.session") or plain.get("group"),
        "state": info.get("state"),
        "metadata": {key: own[key] for key in own if not key.startswith("mlflow.")} or None,
        STEP_IDS: None,
        SCORES: [_score(one) for one in tables(info.get("assessments")) if _is_score(one)],
    }


def _step(span: Record) -> Step:
    attributes = table(span.get("attributes"))
    return Step(
        span.get("trace_id"),
        span.get("span_id"),
        span.get("parent_span_id"),
        _KINDS.get(str(decoded(attributes.get("mlflow.spanType"))), "other"),
        span.get("name"),
        span.get("start_time_unix_nano"),
        decoded(attributes.get("mlflow.spanInputs")),
        decoded(attributes.get("mlflow.spanOutputs")),
        group=decoded(attributes.get("session.id")),
    )


def _is_score(assessment: Record) -> bool:
    """An expectation is a reference answer.

    A person's overridden label is not valid. A judge's overridden verdict is still what it said:
    without it, the judge's mistakes would be the very ones to go missing.
    """
    stands = assessment.get("valid") is not False or _is_by_judge(assessment)
    return stands and bool(assessment.get("feedback"))


def _is_by_judge(assessment: Record) -> bool:
    return table(assessment.get("source")).get("source_type") != "HUMAN"


def _score(assessment: Record) -> Score:
    feedback: Any = assessment["feedback"]
    return Score(
        assessment.get("assessment_name") or assessment["name"],
        feedback.get("value"),
        assessment.get("rationale"),
        table(assessment.get("source")).get("source_id"),
        # Overriding an assessment updates it.
        (assessment.get("valid") is not False and assessment.get("last_update_time"))
        or assessment.get("create_time"),
        _is_by_judge(assessment),
    )


TRACE_EXPORT = Format(
    "MLflow traces", lambda row: "trace_id" in table(_whole(row).get("info")), _plain
)
