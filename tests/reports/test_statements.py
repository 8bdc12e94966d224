"""Advice that can be followed, and remarks that are true."""

import re

from truerate.estimates import describe_rate
from truerate.labels import Queue, queued_traces

from support.projects import MODE, ids
from support.recorded import Recorded, scored


def test_advice_and_remarks_hold_at_each_stage(tmp_path):
    bench = Recorded(tmp_path)
    live = bench.write("live", map(scored, ids("live", 1, 99)))

    def advised():
        by_estimate, by_gate = bench.refused("no_final_test", "estimate"), bench.cli("gate").out
        first, second = (re.findall(r"truerate (\w+)", one) for one in (by_estimate, by_gate))
        assert first == second
        return first

    assert "final" not in advised()
    bench.ok("import", bench.labelled(scored), "--label", "human")
    assert advised() == ["tune"]
    bench.ok("tune")
    assert advised() == ["final"]

    said = bench.cli("final", "--yes").out + bench.cli("estimate", "--traces", live).out
    assert "ran elsewhere" in said and "could not be confirmed" not in said

    assert "Likely true failure rate: under" in said
    plan, status = bench.ok("plan"), bench.cli("status").out
    assert plan["expected_rate"] == bench.status()["headline"]["rate"]
    assert f"Likely true failure rate: {plan['rate_from'].partition(': ')[2]}\n" in status
    assert "Verdicts recorded in: " in status and "Model:" not in status

    bench.ok("audit", "--labels", "40")
    *_, last = queued_traces(bench.project, MODE, Queue.AUDIT, 100)
    bench.label([last.trace_id], picked="audit")
    assert bench.ok("audit")["next_step"].startswith("An audit is unfinished.")

    bench.label(bench.within("tuning", "fail")[:2], "pass", reviewer="second")
    status = bench.status()
    assert "Reviewers conflict on 2 traces." in status["next_step"]
    assert status["next_steps"][-1]["arguments"] == {"mode": MODE, "queue": "conflicts"}

    bench.label(bench.within("tuning", "pass")[:1], "fail", reviewer="second", picked="suspect")
    shown = bench.cli("status").out
    assert "3 traces on which reviewers are tied, covered both ways (1 counted above" in shown
    assert "Labelled differently once the verdict could be known: 1 trace," in shown


def test_only_a_low_upper_end_leads_a_rate():
    assert describe_rate(0.01, 0, 0.08).startswith("under 8.0%")
    assert describe_rate(0.402, 0, 0.868) == "40.2% (95% range 0.0% to 86.8%)"


def test_no_advice_leads_to_a_spent_test_or_an_empty_queue(bench):
    def advised(*command):
        return re.findall(r"truerate (\w+)", (ran := bench.cli(*command)).out + ran.err)

    assert advised("tune") == ["import"]
    bench.validate(20, 20)
    assert "final" not in bench.cli("tune").out
    assert advised("gate", "--at-least", 0.99) == ["import", "fresh"]
    assert advised("label") == ["import"]

    bench.add_to_prompt("Take care.")
    calls = len(bench.server.prompts)
    assert advised("gate") == advised("status") == ["import", "fresh", "tune"]
    bench.refused("test_spent", "run", "--yes")
    assert len(bench.server.prompts) == calls
    bench.add_traces(ids("new", 1, 1))
    assert advised("gate") == advised("status") == ["label", "fresh", "tune"]
