"""Whatever keeps a monitor from a rate, somebody is told, and the rate comes back by itself."""

import io
import os
from contextlib import suppress
from datetime import UTC, timedelta

import pytest
from filelock import FileLock

from truerate.errors import BadInput, Incomplete
from truerate.monitors import alerts_of, overdue
from truerate.values import now

from support.model_server import server_error
from support.monitoring import Monitored, day, logged, webhook
from support.projects import JUDGE, ids, write_jsonl

OPEN = "SELECT kind FROM alerts WHERE ended_at IS NULL"
WINDOWS = "SELECT day(dated_at), population_size FROM windows ORDER BY 1"


def test_logs_that_stop_alert_once_and_late_traces_refill_their_windows(daily, bench):
    assert daily.live(0, 2, 18) == []
    (alert,) = daily.run(1).alerts
    assert (alert.kind, alert.began_at) == ("no_traces", day(1))
    assert daily.run(2).alerts == []

    daily.log(0, 1, 0, prefix="late")
    daily.log(1, 2, 8)
    calls = len(bench.server.requests)
    assert daily.live(3, 1, 9) == []
    assert bench.sql(WINDOWS) == [(1, 21), (2, 10), (3, 0), (4, 10)]
    assert len(bench.server.requests) == calls + 21
    assert bench.sql(OPEN) == []


def test_a_mistyped_glob_alerts_only_its_own_judges_and_only_until_it_is_renamed(daily, bench):
    bench.ok("init", "--mode", "rude", "--definition", "It is rude.", *bench.model_flags)
    daily.set(source="lgos/*.jsonl")
    assert daily.live(0, 2, 18) == ["no_traces"]
    assert [alert.ended_at for alert in alerts_of(bench.project, JUDGE)] == [None]
    assert alerts_of(bench.project, "rude") == []

    settings = bench.root / "truerate.toml"
    settings.write_text(settings.read_text().replace("monitors.daily", "monitors.nightly"))
    assert alerts_of(bench.project, JUDGE)[0].ended_at
    assert bench.sql(OPEN) == []


def test_a_broken_line_widens_only_its_own_window(daily, bench):
    old = daily.log(-37, 1, 9, prefix="old")
    old.write_text(old.read_text() + "{broken\n")
    assert daily.live(0, 4, 16) == []

    log = daily.log(1, 4, 16)
    log.write_text("{broken\n" * 5 + log.read_text())
    assert [alert.kind for alert in daily.run(1).alerts] == ["unreadable_rows"]
    whole, broken = bench.sql("SELECT unreadable, low, high FROM windows ORDER BY window_end")
    assert whole[0] == 0
    assert broken == pytest.approx((5, 0.8 * whole[1], 0.8 * whole[2] + 0.2))


def test_a_log_that_breaks_for_good_counts_until_it_was_last_written(daily):
    log = daily.log(0, 1, 9, prefix="host")
    log.write_text(log.read_text() + "<binary>\n" * 30)
    os.utime(log, (day(2.5).timestamp(),) * 2)
    daily.set(catch_up=0)
    for number in (1, 5):
        daily.log(number, 1, 9)
    assert [daily.run(number).windows[0].unreadable for number in (1, 5)] == [30, 0]


def test_traces_of_two_hosts_that_share_ids_all_count(daily):
    for host, counts in {"a": (0, 20), "b": (20, 0)}.items():
        rows = logged(host, *counts, day(0.5))
        write_jsonl(daily.logs / f"{host}.jsonl", [r | {"id": n} for n, r in enumerate(rows)])
    daily.set(sample=10)
    (window,) = daily.run(0).windows
    assert (window.population_size, window.sampled, window.flagged) == (40, 10, 5)


def test_one_trace_a_window_that_fails_holds_up_no_other_window(daily, bench):
    bench.replies = {f"day{number}-pass-0": server_error() for number in range(4)}
    for number in range(4):
        daily.log(number, 2, 18)
        with suppress(Incomplete):
            daily.run(number)
    assert {(1, 20), (2, 20)} <= set(bench.sql(WINDOWS))


def test_backfill_opens_its_source_no_more_often_for_more_windows(daily, bench, monkeypatch):
    rows = [row for n in range(6) for row in logged(f"day{n}", 1, 3, day(n + 0.5))]
    log, opened, real = write_jsonl(daily.logs / "all.jsonl", rows), [], io.open
    monkeypatch.setattr(
        io, "open", lambda file, *a, **k: opened.append(file) or real(file, *a, **k)
    )

    def opens(until):
        opened.clear()
        bench.ok("backfill", "--since", "2026-03-01", "--until", until)
        return sum(str(file) == str(log) for file in opened)

    assert opens("2026-03-02") == opens("2026-03-07") > 0
    assert bench.sql(WINDOWS) == [(number, 4) for number in range(1, 7)]


def test_a_run_that_hangs_is_overdue(daily, bench, monkeypatch):
    daily.live(0, 2, 18)
    lock = FileLock(bench.project.store.lock("monitor-daily").lock_file)
    with webhook() as hook, lock:
        assert (bench.cli("monitor").code, hook.texts) == (4, [])
        monkeypatch.setattr(overdue, "now", lambda: now() + timedelta(days=2))
        assert bench.cli("monitor").code == bench.cli("monitor").code == 4
    (text,) = hook.texts
    assert "daily is overdue" in text
    daily.run(0)
    assert bench.sql(OPEN) == []


def test_windows_that_contradict_the_test_alert(bench):
    good = ids("a", 0, 50)
    bench.wrong = set(good[::6])
    daily = Monitored(bench, sample=400)
    assert [daily.live(number, 0, 400) for number in range(3)] == [[], ["no_rate"], []]


def test_times_with_no_zone_are_in_the_monitors_own(daily):
    daily.set(timezone="Asia/Tokyo")
    early, late = day(1) - timedelta(hours=23), day(1) - timedelta(hours=1)
    in_utc = logged("utc", 4, 0, late.replace(tzinfo=UTC))
    write_jsonl(
        daily.logs / "a.jsonl", logged("early", 1, 2, early) + logged("late", 0, 5, late) + in_utc
    )
    (window,) = daily.run(0).windows
    assert (window.window_end, window.sampled, window.flagged) == (day(15 / 24), 8, 1)


def test_a_window_of_blank_rows_stops_no_other(daily, bench):
    daily.live(0, 1, 9)
    blank = [{"id": n, "input": "", "output": "", "time": day(1).isoformat()} for n in range(20)]
    write_jsonl(daily.logs / "blank.jsonl", blank)
    daily.log(2, 1, 9)
    with pytest.raises(BadInput, match="blank"):
        daily.run(2)
    assert bench.sql(WINDOWS) == [(1, 10), (3, 10)]
