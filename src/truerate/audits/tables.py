"""Audits: traces drawn by strata from a judged sample, for people to label."""

from datetime import datetime
from enum import StrEnum

from truerate.samples import Population
from truerate.store import Table
from truerate.values import Frozen

DEFAULT_LABELS = 100

# Starts the `source` of a trace that an audit copied into the project. No file's name has a slash.
AUDIT_SOURCE = "audit/"


class Said(StrEnum):
    """What the judge said of every trace in a stratum."""

    PASSED = "passed"
    NO_VERDICT = "no_verdict"
    FLAGGED = "flagged"


class Signal(StrEnum):
    CONFIDENCE = "confidence"
    VOTES = "votes"


class Audit(Frozen):
    audit_id: str
    judge: str
    mode: str
    fingerprint: str
    reported_models: tuple[str, ...]
    run_id: str
    sample_id: str
    population: Population
    source: str | None
    window_end: datetime | None
    # How far groups widen the range of the flagged share. For labels it can reach `group_size`.
    design_effect: float
    group_size: float = 1.0
    drawn: int
    # What cut the strata finer than the verdict does.
    signals: tuple[Signal, ...]
    stratum_verdicts: tuple[Said, ...]
    stratum_sizes: tuple[int, ...]
    drawn_at: datetime
    # Set for one window's part of a monitor's weekly labels, which has no rate of its own.
    monitor: str | None = None
    # Set for one sample's part of the audit of a difference, which covers only its two sides.
    difference_id: str | None = None
    # The fields among whose slices its labels were shared.
    sliced_by: tuple[str, ...] = ()
    condition: str | None = None


class Draw(Frozen):
    audit_id: str
    # The order of labelling, which says nothing of the verdict.
    position: int
    # Its id in the project: the sample's, unless the project has other content under that id.
    trace_id: str
    sample_trace_id: str
    stratum: int
    chance: float
    labelled_before: bool
    # Its group in the sample.
    group_name: str | None = None
    # Sorts it among the weekly draws of other windows, as `position` does within its own audit.
    turn: str | None = None


class WeeklyPart(Frozen):
    """The traffic that one window's part of the weekly labels stands for."""

    audit_id: str
    monitor: str
    mode: str
    sample_id: str
    window_start: datetime
    window_end: datetime
    # The window, less any time that an overlapping one was drawn for.
    since: datetime
    until: datetime
    # The window's traces so far. A later part stands only for those that came since.
    traffic: int
    # How many traces each sampled one stands for.
    weight: float
    # Of each of the audit's strata.
    tiers: tuple[int, ...]
    # Sampled copies of sealed traces, as the counts of a stratum.
    sealed: tuple[float, ...]
    # What the next window's draw needs. See stats/weekly_draws.py.
    appeal: float
    carried: tuple[float, ...]
    drawn_at: datetime


class WeeklyReading(Frozen):
    """The rate of a monitor's last four weeks, as its labels stood at one time."""

    monitor: str
    judge: str
    mode: str
    since: datetime
    until: datetime
    # The end of the newest window, which may be waiting for its labels.
    newest: datetime
    labelled: int
    rate: float | None
    low: float | None
    high: float | None
    headline: bool
    read_at: datetime


class AuditReading(Frozen):
    """An audit's rate as it stood at one time, for dashboards, which cannot work out a range."""

    audit_id: str
    labelled: int
    skipped: int
    rate: float | None
    low: float | None
    high: float | None
    headline: bool
    read_at: datetime


AUDITS = Table("audits", Audit, key=("audit_id",))
DRAWS = Table("audit_draws", Draw, key=("audit_id", "position"))
AUDIT_READINGS = Table("audit_readings", AuditReading, key=("audit_id", "read_at"))
WEEKLY_PARTS = Table("weekly_parts", WeeklyPart, key=("audit_id",))
WEEKLY_READINGS = Table("weekly_readings", WeeklyReading, key=("monitor", "judge", "read_at"))
