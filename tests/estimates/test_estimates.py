"""Estimates: a corrected rate, and the refusals that stand in for a wrong one."""

import pytest

from truerate import corrected_rate
from truerate.deployments import run_flow
from truerate.errors import BadInput
from truerate.flows import validate_and_estimate

from support.model_server import Response
from support.projects import JUDGE, ids, record, write_jsonl


def known_judge(bench):
    """Its final test catches 22 of 25 and agrees on 46 of 50."""
    bench.add(fails=63, passes=125)
    bench.ok("tune")
    bench.wrong = {*bench.within("test", "fail")[:3], *bench.within("test", "pass")[:4]}
    return bench.ok("final", "--yes")


def test_the_known_answer(bench):
    test = known_judge(bench)
    assert [test[name][part] for name in ("catches", "agrees") for part in ("count", "total")] == [
        *(22, 25, 46, 50)
    ]
    found = bench.ok("estimate", "--traces", bench.production(100, 400))
    expected = corrected_rate(caught=22, failures=25, agreed=46, good=50, flagged=100, sampled=500)
    assert (found["flagged"], found["sampled"], found["no_verdict"]) == (100, 500, 0)
    assert found["rate"] == pytest.approx(0.15)
    assert (found["low"], found["high"]) == pytest.approx((expected.low, expected.high))
    assert (found["population"], found["outcome"]) == ("production", test["outcome"])


def test_the_same_estimate_again_calls_and_stores_nothing(bench):
    bench.validate()
    traces = bench.production(10, 40)
    first = bench.ok("estimate", "--traces", traces, "--sample", 30)
    calls = len(bench.server.requests)
    assert bench.ok("estimate", "--traces", traces, "--sample", 30) == first
    assert len(bench.server.requests) == calls
    assert bench.sql("SELECT judge, sampled, population_size FROM estimates") == [("wrong", 30, 50)]


def test_it_refuses_before_any_call_without_a_current_final_test(bench):
    bench.add()
    bench.ok("tune")
    traces = bench.production(5, 5)
    bench.refused("no_final_test", "estimate", "--traces", traces)
    bench.ok("final", "--yes")
    bench.add_to_prompt("Be strict.")
    assert "the prompt changed" in bench.refused("out_of_date", "estimate", "--traces", traces)
    assert not any(trace_id.startswith("live") for trace_id in bench.judged_ids)


def test_a_no_verdict_on_a_good_test_trace_is_no_false_alarm(bench):
    bench.add(fails=50, passes=100)
    bench.ok("tune")
    bench.replies = dict.fromkeys(bench.within("test", "pass")[:4], "Hmm.")
    assert bench.ok("final", "--yes")["agrees"]["count"] == 36
    assert bench.ok("estimate", "--traces", bench.production(10, 90))["rate"] == pytest.approx(0.1)


def test_the_range_covers_no_verdicts_counted_as_flagged(bench):
    bench.validate()
    bench.replies = dict.fromkeys(ids("live", 0, 10), "Hmm.")
    found = bench.ok("estimate", "--traces", bench.production(20, 80))
    counts = {"caught": 20, "failures": 20, "agreed": 20, "good": 20, "sampled": 100}
    assert (found["flagged"], found["sampled"], found["no_verdict"]) == (20, 100, 10)
    assert found["low"] == pytest.approx(corrected_rate(**counts, flagged=20).low)
    assert found["high"] == pytest.approx(corrected_rate(**counts, flagged=30).high)


def test_it_refuses_over_a_tenth_with_no_verdict(bench):
    bench.validate()
    bench.replies = dict.fromkeys(ids("live", 0, 11), Response("", finish_reason="length"))
    message = bench.refused(
        "too_many_no_verdicts", "estimate", "--traces", bench.production(0, 100)
    )
    assert "11 of the 100" in message
    assert bench.sql("SELECT * FROM estimates") == []


def test_it_refuses_a_judge_that_cannot_be_told_from_chance(bench):
    bench.add()
    bench.ok("tune")
    bench.wrong = {*bench.within("test", "fail")[:9], *bench.within("test", "pass")[:9]}
    assert bench.ok("final", "--yes")["outcome"] == "below_minimum"
    bench.refused("no_better_than_chance", "estimate", "--traces", bench.production(5, 5))


def test_it_refuses_when_the_provider_answers_with_another_model(bench):
    bench.validate()
    traces = bench.production(10, 40)
    bench.server.model = "judge-2026-06-01"
    stop = bench.cli("estimate", "--traces", traces, "--json").json
    assert stop["refused"] == "model_changed"
    assert "judge-2026-06-01" in stop["message"]
    bench.server.model = None
    assert bench.ok("estimate", "--traces", traces)["flagged"] == 10


def test_a_sample_that_contradicts_the_test_is_never_a_confident_zero(bench):
    bench.add(fails=50, passes=250)
    bench.ok("tune")
    bench.wrong = set(bench.within("test", "pass")[:15])
    bench.ok("final", "--yes")
    traces = bench.production(0, 300)
    found = bench.ok("estimate", "--traces", traces)
    assert (found["contradiction"], found["high"]) == ("too_few", 1)
    assert "rate: unknown. The sample contradicts" in bench.cli("estimate", "--traces", traces).out


def test_groups_that_fail_together_widen_the_range(bench):
    bench.validate()
    trace_ids = ids("live", 60, 140)
    rows = [record(one, session_id=f"s{index // 20}") for index, one in enumerate(trace_ids)]
    grouped = bench.ok("estimate", "--traces", write_jsonl(bench.root / "grouped.jsonl", rows))
    ungrouped = bench.ok("estimate", "--traces", bench.production(60, 140))
    assert grouped["rate"] == pytest.approx(ungrouped["rate"])
    assert grouped["high"] - grouped["low"] > 1.5 * (ungrouped["high"] - ungrouped["low"])


def test_the_projects_unlabelled_traces_are_named_as_not_production(bench):
    bench.validate()
    bench.refused("no_traces", "estimate")
    bench.add_traces(ids("more", 6, 24))
    assert bench.ok("estimate")["sampled"] == 30
    assert "not the production rate" in bench.cli("estimate").out


def test_a_production_file_never_gets_a_reserve_trace_judged(bench):
    bench.validate()
    reserve = bench.add("live", fails=3, passes=2)
    found = bench.ok("estimate", "--traces", bench.production(10, 10))
    assert (found["sampled"], found["left_out"]) == (15, 5)
    assert not set(reserve) & set(bench.judged_ids)


def test_a_sampled_trace_that_joins_the_reserve_loses_its_verdict_from_the_views(bench):
    bench.validate()
    bench.ok("estimate", "--traces", bench.production(5, 5))
    bench.add("live", fails=2, passes=0)
    shown = bench.sql("SELECT trace_id FROM verdicts WHERE trace_id LIKE 'live-fail%' ORDER BY 1")
    assert shown == [("live-fail-2",), ("live-fail-3",), ("live-fail-4",)]


def test_an_empty_file_is_no_rate_of_zero(bench):
    bench.validate()
    ran = bench.cli("estimate", "--traces", bench.production(0, 0))
    assert ran.code == 2
    assert "live.jsonl" in ran.err


def test_a_sample_that_contradicts_the_test_has_no_rate_anywhere(bench):
    bench.add(fails=50, passes=200)
    bench.ok("split")
    bench.wrong = {*bench.within("test", "pass")[:14], *bench.within("tuning", "pass")[:14]}
    bench.ok("tune")
    bench.ok("final", "--yes")
    file = bench.production(0, 100)
    found = bench.ok("estimate", "--traces", file)
    assert (found["contradiction"], found["rate"]) == ("too_few", None)
    assert bench.status()["estimate"]["rate"] is None
    assert bench.cli("gate", "--traces", file, "--limit", 0.1, "--json").json["rate"] is None
    assert bench.sql("SELECT rate FROM estimates") == [(None,)]


def test_the_whole_method_finds_a_wrong_path_before_it_spends_anything(bench):
    bench.add()
    with pytest.raises(BadInput, match="no file or folder"):
        run_flow(validate_and_estimate, str(bench.root), JUDGE, "missing.jsonl", yes=True)
    assert not bench.server.requests
