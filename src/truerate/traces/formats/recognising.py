"""Telling one tool's export from another's."""

from collections.abc import Sequence

from truerate.traces.formats import (
    anthropic,
    label_studio,
    langfuse,
    langsmith,
    litellm,
    mlflow,
    openai,
    opentelemetry,
    phoenix,
)
from truerate.traces.formats.base import PLAIN_ROWS, Format
from truerate.traces.names import Record

# Tools come before providers, whose messages their exports hold.
FORMATS = (
    opentelemetry.SPANS,
    phoenix.SPANS,
    phoenix.ANNOTATIONS,
    mlflow.TRACES,
    label_studio.TASKS,
    langsmith.RUNS,
    langsmith.FEEDBACK,
    langfuse.SCORE_ROWS,
    langfuse.OBSERVATIONS,
    langfuse.TRACES,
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
