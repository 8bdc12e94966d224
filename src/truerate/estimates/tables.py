"""Corrected failure rates."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from truerate.samples import Population
from truerate.stats import Kind, Shift
from truerate.store import Table
from truerate.validation import Outcome
from truerate.values import Frozen

# Why there is no rate: the sample has fewer or more flags than the error rates allow, or it holds
# other kinds of trace than they were measured on, or it is a part of the traffic in which too few
# traces have a label.
Contradiction = Literal["too_few", "too_many", "mix_moved", "too_few_labels"]
NoRate = Literal["too_few", "too_many", "mix_moved", "too_few_labels", "no_verdicts", "chance"]

BORROWED = (
    "No trace of the final test has this condition's fields, so the whole test corrects this part. "
    "If the judge errs otherwise here, as it may on another system, only an audit gives the rate."
)


class Basis(StrEnum):
    """What the rate rests on."""

    FINAL_TEST = "final_test"
    RECENT_AUDITS = "recent_audits"
    OWN_AUDIT = "own_audit"


class Estimate(Frozen):
    estimate_id: str
    judge: str
    mode: str
    fingerprint: str
    rate: float
    low: float
    high: float
    raw_rate: float
    flagged: int
    sampled: int
    no_verdict: int
    design_effect: float
    contradiction: Contradiction | None
    # Whether the sample's mix could be compared, and the kind of trace that had grown, if any.
    mix_compared: bool = False
    moved_kind: Kind | None = None
    moved_field: str | None = None
    moved_from: float | None = None
    moved_to: float | None = None
    # None once any trace has been forgotten.
    moved_value: str | None = None
    basis: Basis = Basis.FINAL_TEST
    # The audits behind it, when the final test is not.
    audit_ids: tuple[str, ...] = ()
    audit_dates: tuple[datetime, ...] = ()
    audit_labels: int = 0
    final_test_id: str | None
    outcome: Outcome | None
    # An audit has shown that the final test no longer describes the judge.
    drifted: bool = False
    # The final test was run with --below-minimum.
    below_minimum_allowed: bool = False
    model_confirmed: bool
    # What the judge's kind leaves unknown about its final test.
    caveats: tuple[str, ...] = ()
    sample_id: str
    run_id: str
    population: Population
    population_size: int
    left_out: int
    # Those of them that have no agreed label.
    undecided: int = 0
    # Rows of the window that could not be read.
    unreadable: int = 0
    source: str | None
    # What the sample's rows had to meet.
    condition: str | None = None
    window_start: datetime | None
    window_end: datetime | None
    cost: float | None
    estimated_at: datetime

    @property
    def dated_at(self) -> datetime:
        """A window is dated by the middle of its traffic, since its end is the next one's day."""
        if self.window_start and self.window_end:
            return self.window_start + (self.window_end - self.window_start) / 2
        return self.estimated_at


# The last two are the bases of `agreement` and of `check`.
SliceBasis = Literal[
    "own_audit", "weekly_labels", "recent_audits", "final_test", "tuning", "labelled_rows"
]


class SliceFigures(Frozen):
    # How many small slices this one holds. It is 0 in all but the last, the other one.
    folded: int
    traffic: int
    share: float
    sampled: int
    flagged: int
    no_verdict: int
    rate: float | None
    low: float | None
    high: float | None
    why_no_rate: NoRate | None
    basis: SliceBasis | None
    labels: int
    # Against the other slices together, allowing for every comparison in the table.
    differs: Shift | None
    catches_differs: Shift | None
    agrees_differs: Shift | None


class SlicedTraffic(Frozen):
    """One judged sample, or a monitor's last four weeks."""

    judge: str
    fingerprint: str
    # Both are None for a monitor.
    sample_id: str | None
    run_id: str | None
    monitor: str | None
    source: str | None
    condition: str | None
    since: datetime | None
    until: datetime | None
    # Traffic that is in no slice, since it was unreadable or is forgotten.
    unplaced: int


class StoredSlice(SlicedTraffic, SliceFigures):
    """A row of a table of slices, as it stood at one time."""

    table_id: str
    position: int
    mode: str
    sliced_by: tuple[str, ...]
    # JSON. None once any trace has been forgotten.
    slice: str | None
    catches_count: float | None
    catches_total: float | None
    catches_rate: float | None
    catches_low: float | None
    catches_high: float | None
    agrees_count: float | None
    agrees_total: float | None
    agrees_rate: float | None
    agrees_low: float | None
    agrees_high: float | None
    # A digest of the labels, audits, tests and definitions that the project had.
    evidence: int
    asked_at: datetime
    read_at: datetime


SLICES = Table("slices", StoredSlice, key=("table_id", "read_at", "position"))
ESTIMATES = Table("estimates", Estimate, key=("estimate_id",))
