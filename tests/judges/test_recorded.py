"""A judge that ran elsewhere, and left its verdict or score in a field."""

from contextlib import closing
from datetime import datetime
from itertools import pairwise

import pytest

from truerate import flows
from truerate.deployments import run_flow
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
