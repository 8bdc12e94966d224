import pytest

import truerate

from support.monitoring import day, logged
from support.projects import write_jsonl


def test_two_periods_or_two_releases_are_compared_with_a_range(daily, bench):
    bench.refused("no_windows", "difference")
    for number, (fails, release) in enumerate([(4, 1), (4, 1), (20, 2), (20, 2)]):
        daily.log(number, fails, 40 - fails, meta={"release": release})
    bench.ok("backfill", "--since", "2026-03-01", "--until", "2026-03-05")

    last_two = bench.ok("difference")
    assert (last_two["direction"], last_two["change"]) == ("unclear", 0)
    weeks = bench.ok("difference", "--after", "2026-03-03..")
    assert (weeks["before"]["flagged"], weeks["after"]["flagged"]) == (8, 40)
    assert weeks["direction"] == "worse"
    assert 0.2 < weeks["low"] < weeks["change"] == pytest.approx(0.4)
    releases = ("difference", "--field", "meta.release", "--before", "2", "--after", "1")
    assert bench.ok(*releases)["high"] == pytest.approx(-weeks["low"])
    shown = bench.cli(*releases).out
    assert "It got better" in shown
    assert "errs alike on both" in shown

    for arguments, cause in [
        (("--before", "2026-03-01..", "--after", "2026-03-03.."), "share a window"),
        (("--after", "2030-01-01.."), "No judged window starts"),
        (("--after", "v2"), "add --field"),
        (("--field", "meta.release"), "Its values: 1, 2"),
        (("--field", "nothing'"), "No sampled trace has a field"),
        (("--monitor", "hourly"), "daily"),
    ]:
        ran = bench.cli("difference", *arguments)
        assert (ran.code, cause in ran.err) == (2, True), ran.err


def test_a_busy_window_weighs_more_than_a_quiet_one(daily, bench):
    daily.set(sample=10)
    for number, counts in enumerate([(5, 5), (10, 0), (0, 90)]):
        daily.log(number, *counts)
    bench.ok("backfill", "--since", "2026-03-01", "--until", "2026-03-04")
    after = bench.ok("difference", "--after", "2026-03-02..")["after"]
    assert (after["flagged"], after["sampled"]) == (10, 20)
    assert after["raw_rate"] == pytest.approx(0.1)


def test_one_file_is_compared_and_a_conversation_counts_as_less_than_its_turns(bench):
    bench.validate()
    rows = logged("app", 10, 30, day(0), channel="app")
    for number in range(4):
        counts = (10, 0) if number == 0 else (0, 10)
        rows += logged(f"web{number}", *counts, day(0), channel="web", session_id=f"s{number}")
    traces = write_jsonl(bench.root / "both.jsonl", rows)
    found = bench.ok(
        "difference", "--traces", traces, "--field", "channel", "--before", "app", "--after", "web"
    )
    assert (found["before"]["effective_size"], found["after"]["effective_size"]) == (40, 4)


def two_weeks(daily, bench):
    """10% fail and then 50%, by a failure that the judge misses."""
    for number in range(4):
        fails, release = (10, 1) if number < 2 else (50, 2)
        daily.log(number, fails, 100 - fails, release=release)
    bench.wrong = {f"day{number}-fail-{at}" for number in (2, 3) for at in range(2, 50)}
    return ("difference", "--after", "2026-03-03..")


def label_the_queue(bench):
    bench.label([row[0] for row in bench.sql("SELECT trace_id FROM audit_draws")], picked="audit")


def test_periods_and_releases_rest_on_their_weekly_labels(daily, bench):
    daily.set(labels=175)
    asked = two_weeks(daily, bench)
    for number in range(4):
        daily.run(number)
    assert bench.ok(*asked)["basis"] == "final_test"
    label_the_queue(bench)
    for options in (asked, ("difference", "--field", "release", "--before", 1, "--after", 2)):
        found = bench.ok(*options)
        assert (found["basis"], found["direction"]) == ("weekly_labels", "worse")
        assert found["low"] < 0.4 < found["high"]


def test_the_audit_of_two_periods_is_drawn_once_while_their_windows_move_on(daily, bench):
    daily.set(labels=0)
    asked = two_weeks(daily, bench)
    bench.ok("backfill", "--since", "2026-03-01", "--until", "2026-03-05")
    headline = bench.status()["headline"]
    (_, again) = bench.ok(*asked, "--labels", 100)["next_steps"]
    label_the_queue(bench)
    assert bench.status()["headline"] == headline
    daily.live(4, 10, 90)
    found = bench.ok(*asked, "--labels", 100)
    assert (found["basis"], found["direction"], found["labelled"]) == ("own_audit", "worse", 100)
    assert found["low"] < 0.4 < found["high"]
    assert bench.sql("SELECT count(*) FROM audit_draws") == [(100,)]
    assert truerate.Project(bench.root).difference(**again["arguments"]).change == found["change"]


def test_a_random_part_stands_for_more_windows_than_can_be_read(daily, bench, monkeypatch):
    monkeypatch.setattr("truerate.estimates.differences.side_traces.MOST_READ", 80)
    daily.set(labels=0)
    two_weeks(daily, bench)
    bench.ok("backfill", "--since", "2026-03-01", "--until", "2026-03-05")
    bench.ok("audit", "--during", "2026-03-03..", "--labels", 100)
    label_the_queue(bench)
    found = bench.ok("difference", "--field", "release", "--before", 1, "--after", 2)
    assert 60 < found["before"]["sampled"] < 100
    # That audit is of the second release alone, but not of all the windows.
    assert found["after"]["low"] < 0.5 < found["after"]["high"]
    assert found["after"]["labels"] == 100
