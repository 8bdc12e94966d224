"""Comparisons of two sides, and the audits that were drawn to settle them."""

from datetime import datetime
from enum import StrEnum

from truerate.store import Table
from truerate.values import Frozen


class Direction(StrEnum):
    """Of the second side: `worse` is a higher failure rate."""

    WORSE = "worse"
    BETTER = "better"
    UNCLEAR = "unclear"


class SideBasis(StrEnum):
    """What a side's rate rests on, from the firmest down."""

    ALL_LABELLED = "all_labelled"
    OWN_AUDIT = "own_audit"
    WEEKLY_LABELS = "weekly_labels"
    # The judge's errors on this side's traces, in audits of other traffic or in the final test.
    OWN_RECENT_AUDITS = "own_recent_audits"
    OWN_TEST = "own_test"
    # These two take the judge's errors from other traces than the side's own.
    RECENT_AUDITS = "recent_audits"
    FINAL_TEST = "final_test"
    NONE = "none"

    @property
    def is_borrowed(self) -> bool:
        return self in (SideBasis.RECENT_AUDITS, SideBasis.FINAL_TEST)


class DifferenceReading(Frozen):
    """A comparison as it stood at one time."""

    difference_id: str
    judge: str
    mode: str
    source: str | None
    field: str | None
    pair_on: str | None
    condition: str | None
    change: float | None
    low: float
    high: float
    direction: Direction
    basis: SideBasis
    before_name: str
    before_rate: float | None
    before_low: float
    before_high: float
    before_basis: SideBasis
    before_labels: int
    after_name: str
    after_rate: float | None
    after_low: float
    after_high: float
    after_basis: SideBasis
    after_labels: int
    drawn: int
    to_label: int
    compared_at: datetime
    read_at: datetime
    # The whole RateDifference, as JSON.
    body: str


class DifferenceAudit(Frozen):
    """It is written after its parts, which are rows of `audits`: one for each side and sample."""

    # The `Sides.keys`, in the order of the question that drew it.
    side_keys: tuple[str, ...]
    asked: int
    audit_ids: tuple[str, ...]
    # The side of each part, as a place in `side_keys`.
    audit_sides: tuple[int, ...]
    # How many pairs each stratum holds. Empty where the sides are not paired.
    pair_strata: tuple[int, ...]
    # The Sides, as JSON.
    body: str
    drawn_at: datetime


DIFFERENCES = Table("differences", DifferenceReading, key=("difference_id", "read_at"))
DIFFERENCE_AUDITS = Table("difference_audits", DifferenceAudit, key=("audit_ids",))
