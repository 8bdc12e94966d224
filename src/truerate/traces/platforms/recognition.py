"""Telling one tool's export from another's."""

from collections.abc import Sequence

from truerate.traces.platforms import (
    anthropic,
    inspect_ai,
    label_studio,
    langfuse,
    langsmith,
    litellm,
    mlflow,
    openai,
    opentelemetry,
    phoenix,
    promptfoo,
)
from truerate.traces.platforms.base import PLAIN_ROWS, Format
from truerate.traces.readers.field_names import Record

# Tools come before providers, whose messages their exports hold.
FORMATS = (
    opentelemetry.SPANS,
    phoenix.SPANS,
    phoenix.ANNOTATIONS,
    mlflow.TRACE_EXPORT,
    label_studio.TASKS,
    inspect_ai.SAMPLES,
    promptfoo.RESULTS,
    langsmith.RUNS,
    langsmith.FEEDBACK,
    langfuse.MANIFEST,
    langfuse.DOWNLOAD,
    langfuse.SCORE_ROWS,
    langfuse.OBSERVATIONS,
    langfuse.TRACE_EXPORT,
    litellm.LOGS,
    openai.BATCH,
    anthropic.BATCH,
    openai.REPLIES,
    anthropic.REPLIES,
    anthropic.CHAT,
    openai.CHAT,
)


def format_of(rows: Sequence[Record]) -> Format:
    return next((one for one in FORMATS if any(map(one.recognises, rows))), PLAIN_ROWS)
