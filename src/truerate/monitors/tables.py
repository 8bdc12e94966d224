"""What monitors and triggers did: windows, drift checks, alerts and rounds started by a save."""

from datetime import datetime
from enum import StrEnum

from truerate.store import Table
from truerate.values import Frozen


class WindowState(StrEnum):
    ESTIMATED = "estimated"
    EMPTY = "empty"
    TOO_MANY_NO_VERDICTS = "too_many_no_verdicts"


class WindowRecord(Frozen):
    """One judge's result for one window. A later record of the window replaces it."""

    monitor: str
    judge: str
    window_start: datetime
    window_end: datetime
    state: WindowState
    fingerprint: str
    # The project's files held another version at the time.
    pinned: bool
    population_size: int
    sampled: int
    flagged: int
    no_verdict: int
    design_effect: float
    no_verdict_design_effect: float
    # Copies of sealed traces are not judged. This is how many, and the flags that their labels
    # predict, so that one sealed failure that floods production still raises an alert.
    sealed: int
    sealed_flags: float
    sample_id: str | None
    run_id: str | None
    estimate_id: str | None
    recorded_at: datetime
    # Rows that could not be read. The range covers them both as passes and as failures.
    unreadable: int = 0


class RunMark(Frozen):
    """A monitor's run began, or finished."""

    monitor: str
    finished: bool
    # The judges that it was to measure, and the start of its newest window.
    judges: tuple[str, ...]
    window_start: datetime
    marked_at: datetime


class DriftCheck(Frozen):
    """The same tuning traces, judged again past the cache."""

    judge: str
    fingerprint: str
    # Check 0 gives the verdicts with which the others are compared.
    number: int
    run_id: str
    traces: int
    changed: int
    checked_at: datetime


class AlertKind(StrEnum):
    OVER_LIMIT = "over_limit"
    LIMIT_IN_DOUBT = "limit_in_doubt"
    RATE_ROSE = "rate_rose"
    NO_VERDICTS_ROSE = "no_verdicts_rose"
    JUDGE_DRIFTED = "judge_drifted"
    STOPPED = "stopped"
    NO_TRACES = "no_traces"
    NO_RATE = "no_rate"
    UNREADABLE_ROWS = "unreadable_rows"
    OVERDUE = "overdue"
    JUDGE_MISSES = "judge_misses"
    # The weekly reminder. It is sent, but is not in the `alerts` view.
    LABELS_DUE = "labels_due"


class AlertTurn(Frozen):
    """The start or the end of an alert's episode. A new start also ends the episode before it."""

    alert_id: str
    kind: AlertKind
    # Null where it concerns every monitor (drift), or every judge (a source that fails).
    monitor: str | None
    judge: str | None
    fingerprint: str | None
    starts: bool
    message: str
    # The message as JSON, with its steps as data, so that a page can offer them as buttons.
    advice: str | None = None
    # The end of the newest window, or the time of the newest check, that it rests on.
    as_of: datetime
    raised_at: datetime
    # The start of the window in which the change most likely began.
    began_at: datetime | None = None


class Channel(StrEnum):
    WEBHOOK = "webhook"
    PREFECT_EVENT = "prefect_event"
    APPRISE = "apprise"


class Delivery(Frozen):
    alert_id: str
    # A `Channel`. Each Apprise address is one of its own, named by a digest.
    channel: str
    sent_at: datetime


class TriggeredRound(Frozen):
    """What one save spent, which counts towards the daily cap whether or not its round ended."""

    judge: str
    round: int | None
    calls: int
    cost: float | None
    started_at: datetime


WINDOWS = Table(
    "windows", WindowRecord, key=("monitor", "judge", "window_start", "window_end", "recorded_at")
)
RUN_MARKS = Table("run_marks", RunMark, key=("monitor", "finished", "marked_at"))
DRIFT_CHECKS = Table("drift_checks", DriftCheck, key=("judge", "fingerprint", "number"))
ALERT_TURNS = Table("alert_turns", AlertTurn, key=("alert_id",))
DELIVERIES = Table("deliveries", Delivery, key=("alert_id", "channel"))
TRIGGERED_ROUNDS = Table("triggered_rounds", TriggeredRound, key=("judge", "started_at"))
