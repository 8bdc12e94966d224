import shlex
import shutil
import sys

import pyarrow.parquet as pq
import pytest

from truerate.errors import BadInput, Incomplete, Refused
from truerate.monitors.schedule import Window
from truerate.monitors.sources import narrowed
from truerate.settings import edit_settings

from support.monitoring import day, logged, webhook
from support.projects import DEFINITION, MODE, MODEL, ids, write_jsonl

COUNTS = """SELECT (SELECT count(*) FROM windows), (SELECT count(*) FROM estimates),
    (SELECT count(*) FROM samples), (SELECT count(*) FROM sampled_traces),
    (SELECT count(*) FROM verdicts WHERE purpose = 'sample'),
    (SELECT sum(traces)::INT FROM runs WHERE purpose = 'sample')"""


def test_a_window_counts_once_through_repeats_late_traces_and_rotated_logs(daily, bench):
    first = daily.log(0, 5, 15)
    daily.log(1, 9, 1)
    (window,) = daily.run(0).windows
    assert (window.window_start, window.window_end) == (day(0), day(1))
    assert (window.flagged, window.sampled, window.rate) == (5, 20, 0.25)

    calls = len(bench.server.requests)
    assert daily.run(0).windows == [window]
    assert len(bench.server.requests) == calls
    assert bench.sql(COUNTS) == [(1, 1, 1, 20, 20, 20)]

    daily.log(0, 5, 0, prefix="late")
    filled = bench.ok("backfill", "--since", "2026-03-01", "--until", "2026-03-02")["windows"]
    assert [(one["flagged"], one["sampled"]) for one in filled] == [(10, 25)]
    assert len(bench.server.requests) == calls + 5
    assert bench.sql(COUNTS) == [(1, 1, 1, 25, 25, 25)]
    assert bench.status()["estimate"]["sampled"] == 25
    assert "--labels 100" not in bench.cli("status").out

    first.unlink()
    assert daily.run(0).windows[0].sampled == 25


def test_missed_windows_are_filled_in_and_an_empty_one_has_no_rate(daily, bench):
    daily.set(sample=10, catch_up=2)
    for number in (-1, 0, 1, 2, 4):
        daily.log(number, 10, 20, prefix=f"day{number + 1}")
    daily.run(0)
    daily.run(4)
    rows = "SELECT day(window_start), state, rate IS NULL, sampled, population_size FROM windows"
    assert bench.sql(f"{rows} ORDER BY window_start") == [
        (1, "estimated", False, 10, 30),
        (3, "estimated", False, 10, 30),
        (4, "empty", True, 0, 0),
        (5, "estimated", False, 10, 30),
    ]


def test_runs_keep_to_the_validated_version_and_stop_for_another_question_or_model(daily, bench):
    settings = bench.root / "truerate.toml"
    for number in range(3):
        daily.log(number, 2, 8)
    bench.add_to_prompt("AN UNTESTED EDIT")
    assert daily.run(0).windows[0].pinned
    assert "keeps to the version validated on" in daily.notes[0]
    bench.add_to_prompt("{{half_typed}}")
    assert daily.run(1).windows[0].pinned
    assert not any("UNTESTED" in prompt for prompt in bench.server.prompts)

    def stops(code):
        with pytest.raises(Refused) as refusal:
            daily.run(2)
        assert refusal.value.code == code

    edit_settings(settings, {("modes", MODE): {"definition": "The answer is rude."}})
    stops("definition_changed")
    edit_settings(settings, {("modes", MODE): {"definition": DEFINITION}})
    bench.set_judge(model="openai/other-2025-01-01")
    stops("model_changed")
    bench.set_judge(model=MODEL)
    bench.server.model = "judge-2026-01-01"
    stops("model_changed")
    assert bench.sql("SELECT kind, ended_at IS NULL FROM alerts") == [("stopped", True)]

    bench.server.model = None
    assert daily.run(2).windows[0].flagged == 2
    assert bench.sql("SELECT kind, ended_at IS NULL FROM alerts") == [("stopped", False)]


def test_one_judge_that_stops_does_not_stop_another(daily, bench):
    bench.ok("init", "--mode", "rude", "--definition", "It is rude.", *bench.model_flags)
    daily.log(0, 2, 8)
    assert len(daily.run(0).windows) == 1
    daily.set(judges=["rude", "wrong"])
    daily.log(1, 2, 8)
    with pytest.raises(Refused, match="rude has had no final test"):
        daily.run(1)
    assert bench.sql("SELECT judge, count(*) FROM windows GROUP BY 1") == [("wrong", 2)]


def test_a_command_is_given_the_window_and_only_its_whole_output_is_used(daily, bench):
    def program(text):
        (bench.root / "export.py").write_text(f"import os, sys\n{text}")

    python = shlex.quote(sys.executable)
    daily.set(source=None, command=f"{python} export.py --from={{start}} {{end}}")
    bench.production(3, 7, prefix="untimed")
    program(
        "end = os.environ['TRUERATE_WINDOW_END']\n"
        "assert sys.argv[1:] == ['--from=2026-03-01T00:00:00Z', end]\n"
        "print(open('untimed.jsonl').read())"
    )
    assert daily.run(0).windows[0].flagged == 3

    rows = logged("inside", 1, 4, day(1)) + logged("edge", 9, 0, day(2))
    write_jsonl(bench.root / "timed.jsonl", rows)
    program("print(open('timed.jsonl').read()); sys.exit('The database went away.')")
    with pytest.raises(Incomplete, match="exit code 1") as failure:
        daily.run(1)
    assert failure.value.excerpt == "The database went away."
    assert bench.sql("SELECT kind, judge FROM alerts") == [("stopped", None)]

    program("print(open('timed.jsonl').read())")
    assert daily.run(1).windows[0].sampled == 5
    program("")
    assert daily.run(2).windows[0].state == "empty"
    daily.set(command="./no-such-program")
    with pytest.raises(BadInput, match="could not start"):
        daily.run(3)


def test_a_missing_store_is_refused_and_not_started_afresh(daily, bench):
    shutil.rmtree(bench.root / "data")
    bench.refused("no_store", "monitor")
    bench.refused("no_store", "serve")
    assert not (bench.root / "data").exists()


@pytest.mark.parametrize(
    "start, end, expected",
    [
        (day(0), day(1), "2026/03/01/??"),
        (day(0), day(1 / 24), "2026/03/01/00"),
        (day(0.25), day(1.25), "2026/03/??/??"),
        (day(-28), day(1 / 24), "2026/??/??/??"),
    ],
)
def test_only_the_folders_of_the_window_are_read(start, end, expected):
    assert narrowed("{year}/{month}/{day}/{hour}", Window(start, end)) == expected


def test_a_forgotten_trace_that_is_still_in_the_log_is_neither_stored_nor_sent_again(daily, bench):
    log = daily.log(0, 5, 15)
    daily.run(0)
    bench.ok("forget", "day0-fail-0")
    calls = len(bench.server.requests)
    daily.log(0, 0, 1, prefix="late")
    (window,) = daily.run(0).windows
    assert (window.flagged, window.sampled, window.population_size) == (4, 20, 21)
    assert bench.ok("estimate", "--traces", log)["sampled"] == 19
    assert len(bench.server.requests) == calls + 1
    for file in bench.root.glob("data/tables/sampled_traces/*.parquet"):
        rows = pq.read_table(file).to_pylist()
        assert not any(row["content"] for row in rows if row["trace_id"] == "day0-fail-0")

    bench.ok("forget", *ids("day0", 5, 15))
    daily.log(0, 1, 0, prefix="later")
    (kept,) = daily.run(0).windows
    assert (kept.flagged, kept.sampled) == (4, 20)


def test_settings_that_cannot_be_read_raise_one_alert_for_each_time_they_break(daily, bench):
    settings = bench.root / "truerate.toml"
    sound = settings.read_text()
    daily.log(0, 2, 8)
    with webhook() as hook:
        settings.write_text(f"{sound}\nsample = = 3\n")
        assert bench.cli("monitor").code == 2
        with pytest.raises(BadInput):
            daily.run(0)
        (text,) = hook.texts
        assert "Every monitor has stopped" in text
        assert "truerate.toml" in text
        settings.write_text(sound)
        daily.run(0)
        assert bench.sql("SELECT kind, ended_at IS NOT NULL FROM alerts") == [("stopped", True)]
        settings.unlink()
        assert bench.cli("monitor").code == 2
        assert len(hook.texts) == 2


def test_a_bad_log_is_never_answered_with_a_flag_that_a_monitor_lacks(daily):
    log = daily.log(0, 1, 1)
    write_jsonl(log, [{"q": "Open?", "a": "No.", "time": day(0).isoformat()}])
    with pytest.raises(BadInput, match=r"under \[fields\] in truerate.toml"):
        daily.run(0)
