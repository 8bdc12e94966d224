"""Why a judge and a reviewer disagreed, and rewordings that a model drafted."""

from datetime import datetime
from enum import StrEnum

from truerate.store import Table
from truerate.values import Frozen


class Cause(StrEnum):
    MISREAD_RULE = "misread-rule"
    WRONG_LABEL = "wrong-label"
    MISSING_INPUT = "missing-input"
    TWO_PROBLEMS = "two-problems"
    UNREADABLE = "unreadable"


class RecordedCause(Frozen):
    judge: str
    mode: str
    trace_id: str
    cause: Cause
    reviewer: str
    # The newest label in the project at the time. Any later one on this trace is a second look.
    after_label_id: int
    recorded_at: datetime


class Draft(Frozen):
    """A rewording. Its prompt is in the version that `fingerprint` names."""

    judge: str
    base_fingerprint: str
    fingerprint: str
    # The tuning traces whose groups the drafting model was not shown.
    unseen_trace_ids: tuple[str, ...]
    disagreements_shown: int
    drafted_at: datetime


CAUSES = Table("causes", RecordedCause, key=("judge", "trace_id", "recorded_at"))
DRAFTS = Table("drafts", Draft, key=("judge", "drafted_at"))
