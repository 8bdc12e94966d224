"""Imported traces, and the samples that estimates judge."""

from datetime import datetime
from enum import StrEnum

from truerate.store.table import Table
from truerate.values import Frozen


class TraceColumns(Frozen):
    trace_id: str
    content_hash: str
    group_id: str | None
    time: datetime | None
    content: str | None
    fields: str | None
    # See `turn_marks`. They outlast the text, so that forgetting a trace regroups no others.
    turns: str | None = None


class StoredTrace(TraceColumns):
    source: str
    imported_at: datetime
    # Its text is gone, so it is never judged or labelled again. Its labels and counts stay.
    forgotten: bool = False


class SampledTrace(TraceColumns):
    sample_id: str


class Population(StrEnum):
    PRODUCTION = "production"
    UNLABELLED = "unlabelled"


class Sample(Frozen):
    sample_id: str
    population: Population
    source: str | None
    population_size: int
    size: int
    # Copies of sealed test or reserve traces, which no judge may see.
    left_out: int
    window_start: datetime | None = None
    window_end: datetime | None = None
    drawn_at: datetime


# No key: de-duplicating would make every query hold all the text at once.
class KeptPlace(Frozen):
    """Where a trace stood in the random queue of format 1."""

    trace_id: str
    kept_place: str


KEPT_PLACES = Table("kept_places", KeptPlace, key=())
TRACES = Table("traces", StoredTrace, key=())
SAMPLES = Table("samples", Sample, key=("sample_id",))
SAMPLED_TRACES = Table(
    "sampled_traces", SampledTrace, key=("sample_id", "trace_id"), whole_batches=True
)
