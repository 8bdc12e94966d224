"""A judge that ran elsewhere, and left its verdict or score in a field."""

from datetime import datetime

import pytest

from truerate import flows
from truerate.deployments import run_flow
from truerate.settings import edit_settings

from support.projects import ids, record
from support.recorded import SCORED, Recorded, scored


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
