"""The windows of time that a monitor's schedule marks out."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise, takewhile
from zoneinfo import ZoneInfo

from cronsim import CronSim

from truerate.errors import BadInput
from truerate.settings import MonitorSettings, parse_duration

YEAR = timedelta(days=365)


@dataclass(frozen=True, order=True)
class Window:
    """From `start` up to but not including `end`, in UTC."""

    start: datetime
    end: datetime

    def __str__(self) -> str:
        return f"{self.start:%Y-%m-%d %H:%M} to {self.end:%Y-%m-%d %H:%M} UTC"


def closed_windows(monitor: MonitorSettings, moment: datetime) -> Iterator[Window]:
    """Every window whose run was due by `moment`, newest first."""
    for due, before in pairwise(_times_due(monitor, moment)):
        end = due - monitor.delay
        yield Window(end - (monitor.window or due - before), end)


def newest_window(monitor: MonitorSettings, moment: datetime) -> Window:
    return next(closed_windows(monitor, moment))


def local_time(monitor: MonitorSettings, moment: datetime) -> str:
    """In the monitor's own zone, where a day's window starts on that day."""
    return f"{_local(monitor, moment):%Y-%m-%d %H:%M %Z}"


def next_run(monitor: MonitorSettings, moment: datetime) -> datetime:
    return _in_utc(next(CronSim(monitor.schedule, _local(monitor, moment))))


def runs_a_year(monitor: MonitorSettings) -> float:
    # Any fixed year will do. A very frequent schedule is counted over part of it.
    end = datetime(2025, 1, 1)
    most = 5000
    times = list(islice(takewhile(lambda due: due > end - YEAR, _times_due(monitor, end)), most))
    return max(1, len(times)) if len(times) < most else most * YEAR / (end - times[-1])


def parse_moment(text: str, now: datetime, timezone: str = "UTC") -> datetime:
    """An ISO date or time, read in `timezone` unless it gives its own, or a while ago (`7d`)."""
    try:
        return now - parse_duration(text)
    except ValueError:
        pass
    try:
        moment = datetime.fromisoformat(text.strip())
        return _in_utc(moment.replace(tzinfo=moment.tzinfo or ZoneInfo(timezone)))
    except (ValueError, OverflowError):
        raise BadInput(
            f"{text!r} is not a time. Write a date (2026-03-01), a time (2026-03-01T14:00), "
            "or how long ago (7d, 12h)."
        ) from None


def _times_due(monitor: MonitorSettings, moment: datetime) -> Iterator[datetime]:
    # CronSim leaves out the moment that it starts from.
    start = _local(monitor, moment.replace(microsecond=0) + timedelta(seconds=1))
    earlier = None
    for due in map(_in_utc, CronSim(monitor.schedule, start, reverse=True)):
        # A change of clocks can give one time twice, or one that has yet to come.
        if due <= moment and (earlier is None or due < earlier):
            yield (earlier := due)


def _local(monitor: MonitorSettings, moment: datetime) -> datetime:
    return moment.replace(tzinfo=UTC).astimezone(ZoneInfo(monitor.timezone))


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)
