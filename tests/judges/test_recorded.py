"""A judge that ran elsewhere, and left its verdict or score in a field."""

from contextlib import closing
from datetime import datetime
from itertools import pairwise

import pytest

from truerate import flows
from truerate.deployments import run_flow
from truerate.judges.value_reading import ValueReader
from truerate.settings import edit_settings

from support.projects import MODE, MODEL, ids, record
from support.recorded import SCORED, Recorded, scored
from support.studio import Visitor, serving


@pytest.fixture
def recorded(tmp_path):
    return Recorded(tmp_path)


def test_it_is_validated_and_reads_every_trace(recorded):
    assert recorded.validate(scored)["outcome"] == "validated"
    assert "cannot know whether it was tuned" in recorded.cli("report").out
    rows = [*map(scored, ids("live", 300, 2200)), record("live-pass-none")]
    # One text, with both verdicts.
    rows += [scored("twin-pass-0", score) | {"id": f"twin{score}"} for score in (0.1, 0.8)]
    found = recorded.ok("estimate", "--traces", recorded.write("live", rows))
    assert (found["sampled"], found["flagged"], found["no_verdict"]) == (2503, 301, 1)
    assert found["low"] < 0.12 < found["high"]
    assert not (recorded.root / "prompts").exists()


def test_a_changed_value_needs_a_new_version(recorded):
    recorded.validate(scored)
    again = ("import", recorded.labelled(lambda one: scored(one, 0.7)), "--label", "human")
    ran = recorded.cli(*again)
    assert ran.code == 2 and "model_version" in ran.err
    recorded.set_judge(model_version=4)
    assert "changed in 100 traces" in " ".join(recorded.ok(*again)["notes"])
    assert recorded.status()["state"] == "out_of_date"
    assert recorded.ok("tune")["catches"]["count"] == 0


def test_values_that_come_late_make_a_new_round(recorded):
    partly = recorded.labelled(lambda one: record(one) if "fail" in one else scored(one))
    recorded.ok("import", partly, "--label", "human")
    first = recorded.ok("tune")
    assert (first["catches"]["count"], first["no_verdict"]) == (0, first["catches"]["total"])
    recorded.ok("import", recorded.labelled(scored))
    assert recorded.ok("tune")["catches"]["rate"] == 1


def test_a_field_declares_the_version(tmp_path):
    recorded = Recorded(tmp_path, *SCORED[:2], *SCORED[4:], "--version-field", "judge.v")
    recorded.validate(lambda one: scored(one, v=3))
    live = recorded.write("live", [scored(one, v=4) for one in ids("live", 5, 45)])
    assert "4 (50 traces)" in recorded.refused("model_changed", "estimate", "--traces", live)


@pytest.mark.parametrize(
    ("fail", "good", "flags"),
    [
        ("FAIL", "pass", ()),
        (False, True, ("--fail-word", "false")),
        (1, "0.0", ("--fail-word", "1")),
        ("hallucinated", "factual", ("--fail-word", "hallucinated", "--pass-word", "factual")),
        ("2", 0, ("--fail-above", "0")),
    ],
)
def test_what_values_mean(tmp_path, fail, good, flags):
    recorded = Recorded(tmp_path, "--verdict-field", "said", "--model-version", "1", *flags)
    file = recorded.labelled(lambda one: record(one, said=fail if "fail" in one else good))
    recorded.ok("import", file, "--label", "human")
    found = recorded.ok("tune")
    assert found["catches"]["rate"] == found["agrees"]["rate"] == 1


@pytest.mark.parametrize(
    ("fields", "said"),
    [({"said": 1}, "fail_below"), ({"said": "odd"}, "fail_words"), ({"sad": "fail"}, "are: sad")],
)
def test_a_meaning_is_never_guessed(tmp_path, fields, said):
    recorded = Recorded(tmp_path, "--verdict-field", "said", "--model-version", "1")
    recorded.ok("import", recorded.labelled(lambda one: record(one, **fields)), "--label", "human")
    ran = recorded.cli("tune")
    assert ran.code == 2 and said in ran.err
    assert said in recorded.status()["next_step"]


def test_the_fail_word_is_enough_while_there_is_one_other_word(tmp_path):
    flags = ("--verdict-field", "said", "--model-version", "1", "--fail-word", "incorrect")
    recorded = Recorded(tmp_path, *flags)

    def graded(one, good="Correct"):
        said = "incorrect" if "fail" in one else good
        return record(one, said="ERROR" if one.endswith("-0") else said)

    recorded.ok("import", recorded.labelled(graded), "--label", "human")
    assert recorded.status()["next_step"].startswith("This version of")
    assert recorded.ok("tune")["next_steps"][0]["action"] == "final"
    assert recorded.project.judge("wrong").pass_words == ("Correct",)
    recorded.ok("final", "--yes")
    live = recorded.write("live", [graded(one, "busy") for one in ids("live", 5, 45)])
    ran = recorded.cli("estimate", "--traces", live)
    assert ran.code == 2 and "in neither fail_words nor pass_words" in ran.err


@pytest.mark.parametrize("values", [["right"], ["wrong", "right", "partly"], ["wrong", "pass"]])
def test_no_pass_word_is_guessed_or_added_needlessly(values):
    assert ValueReader(None, ["wrong"], []).one_other_word(values) is None


def test_a_monitor_reads_whole_windows_and_scores_are_no_kind_of_traffic(recorded):
    recorded.validate(scored)
    monitor = {"source": "day.jsonl", "sample": 20}
    edit_settings(recorded.root / "truerate.toml", {("monitors", "daily"): monitor})
    # Scores that the final test never saw, on the same sides of the cut-off.
    rows = [scored(one, 0.2 if "fail" in one else 1) for one in ids("live", 60, 240)]
    recorded.write("day", [row | {"time": "2026-03-01T12:00:00"} for row in rows])
    run_flow(flows.monitor, str(recorded.root), "daily", datetime(2026, 3, 2))
    query = "SELECT sampled, flagged, mix_compared, contradiction, len(caveats) FROM estimates"
    assert recorded.sql(query) == [(300, 60, True, None, 1)]
    assert recorded.sql("SELECT count(*) FROM drift_checks") == [(0,)]


def test_a_large_source_is_counted_whole_and_kept_in_part(recorded, monkeypatch):
    monkeypatch.setattr("truerate.samples.census.KEPT_WHOLE", 200)
    recorded.validate(scored)
    rows = [*map(scored, ids("live", 300, 1700)), record("live-pass-none")]
    rows += [scored("text-fail-0", "0.25"), scored("odd-pass-0", "error"), rows[0]]
    found = recorded.ok("estimate", "--traces", recorded.write("live", rows), "--sample", "50")
    assert (found["sampled"], found["flagged"], found["no_verdict"]) == (2003, 301, 2)
    assert recorded.sql("SELECT count(*) FROM sampled_traces") == [(200,)]


def test_an_audit_is_cut_by_the_score(recorded):
    recorded.validate(scored)
    rows = [scored(one, 0.5 + number / 1000) for number, one in enumerate(ids("live", 0, 500))]
    recorded.ok("audit", "--traces", recorded.write("live", rows), "--labels", "60")
    query = """SELECT min(score), max(score) FROM audit_draws JOIN verdicts USING (trace_id)
               GROUP BY stratum ORDER BY stratum"""
    bands = recorded.sql(query)
    assert len(bands) > 2 and all(safer[0] > riskier[1] for safer, riskier in pairwise(bands))


def test_reviewers_never_see_it_inside_a_field_that_another_judge_sees(recorded):
    other = ("--judge", "other", "--model", MODEL, "--inputs", "conversation,judge")
    recorded.ok("init", "--mode", MODE, *other)
    recorded.ok("import", recorded.write("new", [scored("new-fail-0", 0.125, tier="GOLD")]))
    recorded.ok("sheet", sheet := recorded.root / "sheet.csv", "--reviewer", "first")
    with serving(recorded.root) as studio, closing((visitor := Visitor(studio)).client):
        page = visitor.open(visitor.open("/").link("/label")).html
    for shown in (recorded.cli("label", stdin="q\n").err, sheet.read_text(), page):
        assert "GOLD" in shown and "SECRET" not in shown and "0.125" not in shown


def test_a_source_that_rescored_the_measured_traces_is_another_judge(recorded):
    recorded.validate(scored)
    live = [*map(scored, ids("live", 20, 180))]

    def rescored(count):
        rows = [scored(one, 0.7 if n < count else None) for n, one in enumerate(ids("a", 50, 50))]
        return recorded.write(f"rescored{count}", rows + live)

    assert recorded.ok("estimate", "--traces", rescored(2))["flagged"] == 68
    for command in (("estimate",), ("gate", "--limit", "0.9"), ("audit",)):
        said = recorded.refused("model_changed", *command, "--traces", rescored(30))
        assert "30 of the 100" in said


def test_a_new_version_is_never_measured_on_the_values_of_another(recorded):
    recorded.ok("import", recorded.labelled(scored), "--label", "human")
    recorded.ok("import", recorded.write("new", map(scored, ids("new", 10, 40))))
    recorded.ok("tune")
    recorded.set_judge(model_version=4)
    assert "model_version 3" in recorded.refused("model_changed", "tune")

    tuning = [one for (one,) in recorded.sql("SELECT trace_id FROM splits WHERE split = 'tuning'")]
    recorded.ok("import", recorded.write("part", map(scored, tuning)))
    # A file with no scores vouches for none.
    recorded.ok("import", recorded.labelled(record))
    assert recorded.ok("tune")["catches"]["rate"] == 1
    assert "40 of these 40" in recorded.refused("model_changed", "final", "--yes")

    recorded.ok("import", recorded.labelled(scored))
    assert recorded.ok("final", "--yes")["outcome"] == "validated"
    assert "50 of these 50" in recorded.refused("model_changed", "estimate")


def test_going_back_to_a_version_takes_its_values_back(recorded):
    recorded.validate(scored)
    recorded.set_judge(model_version=4)
    recorded.ok("import", recorded.labelled(lambda one: scored(one, 0.7)))
    recorded.set_judge(model_version=3)
    assert "model_version 4" in recorded.refused("model_changed", "tune")
    recorded.ok("import", recorded.labelled(scored))
    assert recorded.ok("tune")["catches"]["rate"] == 1


@pytest.mark.parametrize("stem", ["judge.", "judge_"])
def test_reviewers_never_see_the_verdict_in_another_form(tmp_path, stem):
    recorded = Recorded(tmp_path, "--verdict-field", f"meta.{stem}score", *SCORED[2:])
    other = ("--judge", "other", "--model", MODEL, "--inputs", "conversation,meta")
    recorded.ok("init", "--mode", MODE, *other)
    said = {"score": 0.1} | dict.fromkeys(("label", "verdict", "passed", "raw"), "SECRET")
    held = {"judge": said} if stem == "judge." else {stem + key: said[key] for key in said}
    recorded.ok("import", recorded.write("new", [record("n-fail-0", meta=held | {"tier": "GOLD"})]))
    shown = recorded.cli("label", stdin="q\n").err
    assert "GOLD" in shown and "SECRET" not in shown


def test_an_import_never_advises_showing_its_verdict_to_a_judge(tmp_path):
    recorded = Recorded(tmp_path, "--verdict-field", "judge_score", *SCORED[2:])
    file = recorded.write("new", [record("n-fail-0", judge_score=0, judge_reason="No", tier="A")])
    assert "No judge sees" not in " ".join(recorded.ok("import", file)["notes"])
    recorded.ok("init", "--mode", MODE, "--judge", "other", "--model", MODEL)
    assert "these fields: tier." in " ".join(recorded.ok("import", file)["notes"])


def test_a_source_without_the_field_is_told_its_name(recorded):
    recorded.validate(scored)
    live = recorded.write("live", map(record, ids("live", 5, 45)))
    assert "judge.score" in recorded.refused("too_many_no_verdicts", "estimate", "--traces", live)


def test_a_second_test_keeps_the_caveat(recorded):
    recorded.validate(scored)
    more = [scored(one) | {"human": one.split("-")[1]} for one in ids("b", 20, 20)]
    recorded.ok("import", recorded.write("more", more), "--label", "human")
    recorded.ok("fresh")
    said = recorded.cli("final", "--yes").out
    assert "count together" in said and "cannot know whether it was tuned" in said
