"""The random samples that estimates and audits judge."""

from datetime import datetime
from enum import StrEnum

from truerate.store import Table
from truerate.traces import TraceColumns
from truerate.values import Frozen

# Past this, the final test's error rules the range, and more calls buy almost nothing.
DEFAULT_SAMPLE_SIZE = 2000


class SampledTrace(TraceColumns):
    sample_id: str


class Population(StrEnum):
    PRODUCTION = "production"
    UNLABELLED = "unlabelled"
    # Only the traces that meet a condition, so it says nothing of the whole.
    PART = "part"


class Sample(Frozen):
    sample_id: str
    population: Population
    source: str | None
    population_size: int
    size: int
    # Copies of sealed test or reserve traces, which no judge may see.
    left_out: int
    # Rows of a monitor's window that could not be read. They are not in `population_size`.
    unreadable: int = 0
    window_start: datetime | None = None
    window_end: datetime | None = None
    drawn_at: datetime
    # What its rows had to meet, as `--where` gave it.
    condition: str | None = None


class Candidate(Frozen):
    """A sample that a gate drew first. A second row releases it."""

    sample_id: str
    released: bool


class Census(Frozen):
    """A recorded judge's verdicts on every trace that a sample was drawn from."""

    sample_id: str
    fingerprint: str
    traces: int
    flagged: int
    no_verdict: int
    counted_at: datetime


class SliceCensus(Census):
    """The same for one slice, whose fields and values are kept only as digests."""

    fields_hash: str
    slice_hash: str


SLICE_CENSUSES = Table(
    "slice_censuses",
    SliceCensus,
    key=("sample_id", "fingerprint", "fields_hash", "slice_hash", "counted_at"),
)
CENSUSES = Table("censuses", Census, key=("sample_id", "fingerprint", "counted_at"))
CANDIDATES = Table("candidates", Candidate, key=("sample_id", "released"))
SAMPLES = Table("samples", Sample, key=("sample_id",))
SAMPLED_TRACES = Table(
    "sampled_traces", SampledTrace, key=("sample_id", "trace_id"), whole_batches=True
)
