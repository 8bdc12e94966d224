import asyncio
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise

import pytest
from prefect.server.schemas.schedules import CronSchedule

from truerate.deployments.registration import prefect_schedule
from truerate.errors import BadInput
from truerate.monitors import parse_moment
from truerate.monitors.schedule import Window, closed_windows, runs_a_year
from truerate.settings import MonitorSettings

NOW = datetime(2026, 3, 10, 6, 0)


def monitor(**settings):
    return MonitorSettings(source="logs", **settings)


def newest(moment=NOW, **settings):
    return next(closed_windows(monitor(**settings), moment))


def test_a_window_closes_when_its_run_is_due_and_not_before():
    assert newest(schedule="0 6 * * *") == Window(datetime(2026, 3, 9, 6), NOW)
    early = NOW - timedelta(microseconds=1)
    assert newest(early, schedule="0 6 * * *").end == datetime(2026, 3, 9, 6)


def test_a_delay_and_a_length_move_the_window():
    found = newest(schedule="0 6 * * *", delay="6h", window="7d")
    assert found == Window(datetime(2026, 3, 3), datetime(2026, 3, 10))


@pytest.mark.parametrize("schedule", ["0 0 * * *", "30 2 * * *", "0 * * * *", "0 9 * * 1-5"])
@pytest.mark.parametrize("moment", [datetime(2026, 3, 31), datetime(2026, 10, 27)])
def test_windows_leave_no_gap_or_overlap_when_clocks_change(schedule, moment):
    berlin = monitor(schedule=schedule, timezone="Europe/Berlin")
    windows = list(islice(closed_windows(berlin, moment), 80))
    assert all(older.start < older.end == newer.start for newer, older in pairwise(windows))


@pytest.mark.parametrize(
    "schedule, runs", [("0 0 * * *", 365), ("0 * * * *", 8760), ("* * * * *", 525_600)]
)
def test_runs_a_year(schedule, runs):
    assert runs_a_year(monitor(schedule=schedule)) == pytest.approx(runs, rel=0.001)


def test_times_are_read_in_the_monitors_zone_or_as_a_while_ago():
    assert parse_moment("2026-03-01", NOW, "Europe/Berlin") == datetime(2026, 2, 28, 23)
    assert parse_moment("2026-03-01T12:00Z", NOW, "Europe/Berlin") == datetime(2026, 3, 1, 12)
    assert parse_moment("7d", NOW) == datetime(2026, 3, 3, 6)
    with pytest.raises(BadInput, match="not a time"):
        parse_moment("03/01/2026", NOW)


def started_and_due(schedule):
    settings, end = monitor(schedule=schedule), datetime(2026, 12, 31, 23, 59)
    given = prefect_schedule(settings)
    server = CronSchedule(cron=given.cron, day_or=given.day_or, timezone=given.timezone)
    dates = server.get_dates(start=NOW.replace(tzinfo=UTC), end=end.replace(tzinfo=UTC))
    started = {datetime(*date.timetuple()[:5]) for date in asyncio.run(dates)}
    return started, {w.end for w in islice(closed_windows(settings, end), 999) if w.end >= NOW}


@pytest.mark.parametrize(
    "days",
    [
        "* * 5L",
        "*/2 * 1",
        "1,15 * 1",
        "1-31 * 1",
        "L * *",
        "L * 1",
        "* * 7#2",
        "1 * */2",
        "* * 5/2",
    ],
)
def test_prefect_starts_a_run_exactly_when_a_window_closes(days):
    started, due = started_and_due(f"0 0 {days}")
    assert started == due


@pytest.mark.parametrize("days", ["LW * *", "* * 1,5L", "1,L * 2#3"])
def test_days_that_prefect_cannot_name_still_get_their_runs(days):
    started, due = started_and_due(f"0 0 {days}")
    assert started >= due > set()
