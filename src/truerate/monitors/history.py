"""What the monitors have recorded, for pages and reports."""

from collections.abc import Sequence
from datetime import datetime
from typing import TypeVar

from pydantic import Field, Json

from truerate.audits import record_readings
from truerate.estimates import Basis
from truerate.monitors.tables import AlertKind, WindowRecord
from truerate.project_folder import ProjectFolder
from truerate.stats import Kind
from truerate.steps import Advice, Line
from truerate.values import Frozen

Record = TypeVar("Record", bound=WindowRecord)


class WindowResult(WindowRecord):
    """A row of the `windows` view."""

    rate: float | None
    low: float | None
    high: float | None
    raw_rate: float | None
    contradiction: str | None
    basis: Basis | None
    moved_kind: Kind | None
    moved_field: str | None
    undecided: int | None
    cost: float | None
    dated_at: datetime


class Alert(Frozen):
    """A row of the `alerts` view: one episode."""

    alert_id: str
    kind: AlertKind
    monitor: str | None
    judge: str | None
    fingerprint: str | None
    message: str
    advice: Json[Advice] | None = Field(default=None, exclude=True)
    as_of: datetime
    raised_at: datetime
    began_at: datetime | None = None
    ended_at: datetime | None
    webhook_sent_at: datetime | None

    @property
    def line(self) -> Line:
        """An alert that was stored in format 1 has only its message."""
        return self.advice or self.message


def monitors_of(project: ProjectFolder, judge: str) -> list[str]:
    """The monitors that have recorded a window for the judge."""
    query = "SELECT DISTINCT monitor FROM {stored.windows} WHERE judge = $judge ORDER BY 1"
    return [row[0] for row in project.store.tuples(query, judge=judge)]


def windows_of(
    project: ProjectFolder, monitor: str, judge: str, last: int = 10**9
) -> list[WindowResult]:
    """The `last` newest windows, oldest first."""
    record_readings(project)
    query = """SELECT * FROM {windows} WHERE monitor = $monitor AND judge = $judge
               ORDER BY window_end DESC, window_start LIMIT $last"""
    return project.store.rows(WindowResult, query, monitor=monitor, judge=judge, last=last)[::-1]


def without_overlap(windows: Sequence[Record]) -> list[Record]:
    """The newest window and those before it that share no time, so no trace counts twice."""
    kept: list[Record] = []
    for window in reversed(windows):
        if not kept or window.window_end <= kept[-1].window_start:
            kept.append(window)
    return kept[::-1]


class MonitorRun(Frozen):
    windows: list[WindowResult]
    alerts: list[Alert]
