"""A monitor's weekly labels, from the draw to the headline and the alerts."""

from datetime import timedelta

import duckdb
import pytest

from truerate import Project
from truerate.labels import Queue, queued_traces
from truerate.values import now

from support.monitoring import day, logged, webhook
from support.projects import JUDGE, truth, write_jsonl


def waiting(bench):
    mode = bench.project.judge(JUDGE).mode
    return [one.trace_id for one in queued_traces(bench.project, mode, Queue.AUDIT, 1000)]


def label_all(bench, label=None):
    bench.label(waiting(bench), label, picked="audit")


def weeks(daily, numbers, fails=12, passes=48):
    """One window a week, which keeps these tests quick."""
    daily.set(schedule="0 0 * * 0")
    return [daily.live(7 * number + 6, fails, passes) for number in numbers]


def test_a_backfill_spreads_a_weeks_labels_by_traffic_and_only_over_four_weeks(daily, bench):
    today = now().replace(hour=0, minute=0, second=0, microsecond=0)
    for back, size in ((40, 1), (3, 1), (2, 1), (1, 4)):
        rows = logged(f"b{back}", 4 * size, 16 * size, today - timedelta(days=back, hours=-1))
        write_jsonl(daily.logs / f"{back}.jsonl", rows)
    daily.set(labels=28, sample=20)
    ran = bench.cli("backfill", "--since", f"{today - timedelta(days=3):%F}")
    for said in (ran.out + ran.err, bench.cli("status").out):
        assert said.count("To check it, run: truerate label --queue audit") == 1
        assert "truerate audit" not in said
    old = [f"{today - timedelta(days=back):%F}" for back in (40, 39)]
    bench.ok("backfill", "--since", old[0], "--until", old[1])
    drawn = [row[0] for row in bench.sql("SELECT drawn FROM audits ORDER BY window_end")]
    assert len(drawn) == 3
    assert sum(drawn) == pytest.approx(12, abs=1)
    assert drawn[2] >= 6
    assert bench.sql("SELECT bool_and(chance > 0 AND chance <= 1) FROM audit_draws") == [(True,)]
    assert len(waiting(bench)) == sum(drawn)


def test_labels_give_one_headline_that_names_an_unlabelled_week(daily, bench):
    weeks(daily, [0])
    assert bench.status()["headline"]["basis"] == "final_test"
    label_all(bench)
    weeks(daily, [1])
    label_all(bench)
    headline = bench.status()["headline"]
    assert (headline["basis"], headline["since"][:10]) == ("weekly_labels", "2026-03-01")
    assert headline["rate"] == pytest.approx(0.2)
    assert headline["labels"] == pytest.approx(50, abs=2)

    weeks(daily, [2])
    after = bench.status()["headline"]
    assert after["high"] > 1 / 3 + 2 / 3 * 0.2
    assert "No labels for 2026-03-15 to 2026-03-21" in bench.cli("report").out
    with duckdb.connect(bench.root / "data/truerate.duckdb", read_only=True) as views:
        shown = views.sql("SELECT rate, low, high FROM headlines").fetchall()
    assert shown == [(after["rate"], after["low"], after["high"])]


def test_the_queue_holds_four_weeks_and_one_reminder_goes_out_a_week(daily, bench):
    daily.set(labels=5)
    with webhook() as hook:
        assert weeks(daily, range(5), 2, 8) == [[]] * 5
        daily.run(34)
    assert len(hook.texts) == 5
    assert {one.split("-")[0] for one in waiting(bench)} == {"day13", "day20", "day27", "day34"}


def test_late_traces_get_draws_of_their_own_and_earlier_labels_stay(daily, bench):
    daily.set(labels=40)
    weeks(daily, [0])
    label_all(bench)
    first = bench.status()["headline"]
    daily.log(6, 60, 0, prefix="late")
    daily.run(6)
    assert waiting(bench) and all(one.startswith("late") for one in waiting(bench))
    label_all(bench)
    after = bench.status()["headline"]
    assert after["labels"] > first["labels"]
    assert (first["rate"], after["rate"]) == pytest.approx((0.2, 0.6))


def test_a_trace_that_was_passed_over_is_covered_both_ways(daily, bench):
    daily.set(labels=50)
    weeks(daily, [0], 20, 80)
    queue = waiting(bench)
    skipped = [one for one in queue[:30] if truth(one) == "pass"][:4]
    bench.label([one for one in queue[:40] if one not in skipped], picked="audit")
    before = bench.status()["headline"]
    assert any("Skipped or tied: 4 traces" in note for note in before["notes"])
    bench.label(skipped, picked="audit")
    assert bench.status()["headline"]["high"] < before["high"] - 0.08

    label_all(bench)
    bench.label(skipped[:1], "fail", reviewer="second", picked="audit")
    (note,) = (one for one in bench.status()["headline"]["notes"] if "Skipped or tied" in one)
    assert note.endswith("--queue conflicts") and "--queue audit" not in note


def test_failures_that_the_judge_misses_raise_both_alerts_once(daily, bench):
    daily.set(limit=0.3, labels=60)
    assert weeks(daily, [0], 5, 95) == [[]]
    label_all(bench, "fail")
    assert sorted(weeks(daily, [1], 5, 95)[0]) == ["judge_misses", "over_limit"]
    label_all(bench, "fail")
    assert weeks(daily, [2], 5, 95) == [[]]
    assert bench.sql("SELECT count(*) FROM alerts WHERE ended_at IS NULL") == [(2,)]


def test_an_older_window_or_a_period_can_be_audited_and_neither_strands_the_other(daily, bench):
    daily.set(labels=0)
    daily.live(0, 20, 20)
    daily.live(1, 0, 120)
    older = bench.cli("backfill", "--since", "2026-03-01", "--until", "2026-03-02").out
    advice = next(line for line in older.splitlines() if "truerate audit" in line)
    bench.ok(*advice.split("truerate ")[-1].split())
    assert {one.split("-")[0] for one in waiting(bench)} == {"day0"}
    bench.ok("audit", "--during", "2026-03-01..", "--labels", 40)
    assert len(waiting(bench)) > 40
    again = bench.cli("audit", "--during", "2026-03-01..", "--labels", 40)
    assert "Nothing new was drawn" in again.out + again.err
    label_all(bench)
    assert bench.ok("audit", "--during", "2026-03-01..")["rate"] == 20 / 160

    daily.log(0, 0, 1, prefix="late")
    bench.ok("backfill", "--since", "2026-03-01", "--until", "2026-03-02")
    query = "SELECT basis, population_size, rate FROM windows ORDER BY window_end LIMIT 1"
    assert bench.sql(query) == [("own_audit", 41, 0.5)]


def test_the_headline_is_the_newest_production_traffic_whatever_ran_last(bench):
    bench.validate()
    bench.add_traces([f"pool-pass-{number}" for number in range(30)])
    for name, fails, number in (("new", 20, 50), ("old", 5, 0)):
        path = write_jsonl(
            bench.root / f"{name}.jsonl", logged(name, fails, 100 - fails, day(number))
        )
        bench.ok("estimate", "--traces", path)
    bench.ok("estimate")
    status = bench.status()
    assert status["headline"]["rate"] == status["estimate"]["rate"] == pytest.approx(0.2)
    assert status["headline"]["until"].startswith("2026-04-20")
    assert any("old data" in note for note in status["headline"]["notes"])

    settings = bench.root / "truerate.toml"
    settings.write_text(settings.read_text().replace("factually", "plainly"))
    assert any("definition has been edited" in note for note in bench.status()["headline"]["notes"])


def test_an_audit_alone_gives_a_headline(bench):
    bench.ok("audit", "--traces", bench.production(20, 80), "--labels", 40)
    label_all(bench)
    headline = bench.status()["headline"]
    assert (headline["basis"], headline["rate"]) == ("own_audit", pytest.approx(0.2))


def test_a_limit_in_doubt_draws_the_labels_that_settle_it(daily, bench):
    daily.set(limit=0.05, labels=1)
    kinds = [kind for number in range(5) for kind in daily.live(number, 30, 170)]
    assert kinds == ["limit_in_doubt"]
    assert bench.sql("SELECT count(*) FROM audits WHERE monitor IS NULL") == [(1,)]
    label_all(bench)
    assert daily.live(5, 30, 170) == ["over_limit"]


def test_one_reading_serves_every_failure_mode(daily, bench):
    bench.ok("init", "--mode", "tone", "--definition", "It is rude.", *bench.model_flags)
    bench.ok("audit", "tone", "--traces", bench.production(5, 5), "--labels", 10)
    weeks(daily, [0], 2, 8)
    sheet = bench.root / "week.csv"
    bench.ok("sheet", sheet, "--queue", "audit", "--reviewer", "ana", "--size", 19)
    sheet.write_text(sheet.read_text().replace('","","","","","', '","fail","pass","","","'))
    bench.ok("import", sheet)
    query = "SELECT mode = 'tone', label, count(*) FROM labels WHERE reviewer = 'ana' GROUP BY ALL"
    assert sorted(bench.sql(query)) == [(False, "fail", 19), (True, "pass", 19)]
    assert Project(bench.root).label(queue="audit").next().modes[1] == "tone"


def test_the_headline_covers_unreadable_rows_whenever_they_come_until_they_are_mended(daily, bench):
    daily.set(labels=40)
    weeks(daily, [0])
    label_all(bench)
    before, log = bench.status()["headline"], daily.logs / "day6.jsonl"
    whole = log.read_text()
    log.write_text(whole + '{"id": broken\n' * 60)
    daily.run(6)
    after = bench.status()["headline"]
    assert (after["low"], after["high"]) == pytest.approx(
        (before["low"] / 2, before["high"] / 2 + 0.5)
    )
    assert "The range covers 60 unreadable rows both ways" in after["notes"]

    log.write_text(whole)
    daily.log(6, 12, 48, prefix="mended")
    daily.run(6)
    label_all(bench)
    assert bench.status()["headline"]["high"] < 0.4


def test_the_headline_names_time_that_was_never_measured_and_a_monitor_that_is_gone(daily, bench):
    daily.set(labels=40, catch_up=0)
    weeks(daily, [0, 2])
    label_all(bench)
    notes = bench.status()["headline"]["notes"]
    (hole,) = (one for one in notes if "leaves out 2026-03-08 to 2026-03-14" in one)
    assert not any("No production labels" in one or "no longer" in one for one in notes)
    bench.ok(*hole.split("truerate ")[-1].split())
    assert bench.sql("SELECT count(*) FROM windows") == [(3,)]

    settings = bench.root / "truerate.toml"
    settings.write_text(settings.read_text().replace("monitors.daily", "monitors.renamed"))
    notes = bench.status()["headline"]["notes"]
    assert any("daily is no longer in truerate.toml" in one for one in notes)
    assert not any("backfill" in one for one in notes)


def test_status_and_report_show_open_alerts_until_their_monitor_is_gone(daily, bench):
    daily.set(source="mistyped/*.jsonl")
    daily.run(0)
    assert [one["kind"] for one in bench.status()["alerts"]] == ["no_traces"]
    for command in ("status", "report"):
        assert "has found no traces since 2026-03-01" in bench.cli(command).out

    settings = bench.root / "truerate.toml"
    settings.write_text(settings.read_text().replace("monitors.daily", "monitors.renamed"))
    assert bench.status()["alerts"] == []
    assert bench.sql("SELECT count(*) FROM alerts WHERE ended_at IS NULL") == [(0,)]


def test_reminders_are_a_week_apart_whichever_day_the_first_went_out(daily, bench):
    daily.set(schedule="0 0 * * 0,6")
    with webhook() as hook:
        for number in (5, 12, 13):
            daily.live(number, 2, 8)
    assert sum("waiting for labels" in text for text in hook.texts) == 1
