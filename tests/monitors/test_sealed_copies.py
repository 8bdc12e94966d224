"""One labelled failure can have many copies in production, and no judge may see them."""

import pytest

from support.monitoring import Monitored, day, logged
from support.projects import ids, write_jsonl


def test_a_flood_of_one_sealed_failure_raises_an_alert_and_no_false_difference(bench):
    monitored = Monitored(bench)
    for number in range(3):
        assert monitored.live(number, 5, 95) == []
    bench.add("flood", fails=1, passes=0)
    (original,) = logged("flood", 1, 0, day(3))
    write_jsonl(monitored.logs / "flood.jsonl", (original | {"id": f"c{n}"} for n in range(80)))

    assert monitored.live(3, 5, 95) == ["rate_rose"]
    assert "flood-fail-0" not in bench.judged_ids
    assert bench.sql("SELECT sealed, sealed_flags FROM windows WHERE sealed > 0") == [(80, 80.0)]
    bench.refused("sample_sealed", "difference")


def test_a_sealed_trace_with_tied_reviewers_is_no_pass(bench):
    monitored = Monitored(bench)
    tied = bench.add("day0", fails=20, passes=0)
    bench.label(tied, "pass", reviewer="second")
    file = monitored.log(0, 30, 70)
    found = bench.ok("estimate", "--traces", file)
    assert (found["left_out"], found["undecided"]) == (20, 20)
    assert found["rate"] == pytest.approx(0.2)
    assert found["low"] < 0.1 and found["high"] > 0.3
    shown = bench.cli("estimate", "--traces", file).out
    assert "no agreed label: 20 traces" in shown and "by their own labels" not in shown

    monitored.run(0)
    assert bench.sql("SELECT sealed, sealed_flags FROM windows") == [(20, 10.0)]

    bench.ok("audit", "--traces", file, "--labels", 80)
    bench.label([row[0] for row in bench.sql("SELECT trace_id FROM audit_draws")], picked="audit")
    audited = bench.ok("audit")
    assert audited["rate"] == pytest.approx(0.2)
    assert audited["low"] < 0.1 and audited["high"] > 0.3


def test_a_tie_on_a_drawn_trace_is_no_pass_either(bench):
    bench.ok("audit", "--traces", bench.production(10, 40), "--labels", 50)
    drawn = [row[0] for row in bench.sql("SELECT trace_id FROM audit_draws")]
    bench.label(drawn, picked="audit")
    bench.label(ids("live", 0, 10), "fail", reviewer="second", picked="audit")
    found = bench.ok("audit")
    assert found["rate"] == pytest.approx(0.3)
    assert found["low"] < 0.2 and found["high"] > 0.4
