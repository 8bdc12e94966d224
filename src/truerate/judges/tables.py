"""Judge versions, and what they said."""

from datetime import datetime
from enum import StrEnum

from truerate.store import Table
from truerate.values import Frozen, PassFail


class StoredVersion(Frozen):
    fingerprint: str
    # The version's name.
    model: str
    model_version: str | None
    # The JudgeVersion, as JSON.
    body: str
    created_at: datetime


class Purpose(StrEnum):
    TUNING = "tuning"
    FINAL_TEST = "final_test"
    SAMPLE = "sample"
    # Asked again past the cache, to see whether verdicts flip.
    REPEAT = "repeat"
    DRIFT = "drift"


class Run(Frozen):
    """One version's verdicts on one set of traces. It is written last: no row, no run."""

    run_id: str
    purpose: Purpose
    judge: str
    mode: str
    fingerprint: str
    traces: int
    flagged: int
    no_verdict: int
    # Empty where the model cannot be confirmed.
    reported_models: tuple[str, ...]
    # What the replies cost when they were first asked for. Null where any is unknown.
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    finished_at: datetime
    # The `RENDERING` that turned its traces into text.
    rendering: int = 1


class StoredVerdict(Frozen):
    run_id: str
    fingerprint: str
    trace_id: str
    content_hash: str
    verdict: PassFail | None
    no_verdict: str | None
    critique: str | None
    raw: str | None
    confidence: float | None
    reported_model: str | None
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    cached: bool
    score: float | None = None


class RecordedValue(Frozen):
    """An import brought a trace's value while a recorded judge had this `model_version`."""

    judge: str
    field: str
    trace_id: str
    model_version: str
    imported_at: datetime


RECORDED_VALUES = Table(
    "recorded_values", RecordedValue, key=("judge", "field", "trace_id", "imported_at")
)
VERSIONS = Table("versions", StoredVersion, key=("fingerprint",))
RUNS = Table("runs", Run, key=("run_id",))
VERDICTS = Table("verdicts", StoredVerdict, key=("run_id", "trace_id"), whole_batches=True)
