"""What people said of traces, what they had seen, and the split that each trace is in."""

from datetime import datetime
from enum import StrEnum

from truerate.store.table import Table
from truerate.values import Frozen, PassFail


class Picked(StrEnum):
    """How a trace came to be labelled. Audits and suspects are picked because of a verdict."""

    IMPORTED = "imported"
    RANDOM = "random"
    BY_HAND = "by_hand"
    RECHECK = "recheck"
    CONFLICT = "conflict"
    AUDIT = "audit"
    SUSPECT = "suspect"


class NewLabel(Frozen):
    mode: str
    trace_id: str
    label: PassFail
    reviewer: str
    picked: Picked
    reason: str | None = None
    close_call: bool = False
    # A pass that follows from "good overall".
    implied: bool = False
    # It settles a conflict or a re-check: earlier labels of the trace stop counting.
    resolves: bool = False
    verdict_seen: bool = False
    # It goes to tuning, where it would otherwise wait in the reserve.
    for_tuning: bool = False
    # It came from a file, so the same file again must add nothing.
    from_file: bool = False
    audit_id: str | None = None
    labelled_at: datetime | None = None


class Label(NewLabel):
    # Counts up, so the order of labels does not rest on any clock.
    label_id: int
    content_hash: str
    definition_hash: str


class Withdrawal(Frozen):
    label_id: int
    withdrawn_at: datetime


class Sighting(Frozen):
    """A person was shown a verdict on this content."""

    mode: str
    content_hash: str
    seen_at: datetime


class Split(StrEnum):
    EXAMPLES = "examples"
    TUNING = "tuning"
    TEST = "test"
    RESERVE = "reserve"


class Assignment(Frozen):
    mode: str
    trace_id: str
    split: Split
    # The mode's test set when this was written: 1, then one more for each `fresh`.
    test_set: int
    assigned_at: datetime


LABELS = Table("labels", Label, key=("label_id",))
WITHDRAWALS = Table("withdrawals", Withdrawal, key=("label_id",))
SIGHTINGS = Table("sightings", Sighting, key=("mode", "content_hash"))
ASSIGNMENTS = Table("assignments", Assignment, key=("mode", "trace_id", "test_set"))
