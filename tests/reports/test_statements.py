"""Advice that can be followed, and remarks that are true."""

import re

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
    assert "from 1 flagged of 100, since the estimate" in bench.ok("plan")["rate_from"]

    bench.ok("audit", "--labels", "40")
    *_, last = queued_traces(bench.project, MODE, Queue.AUDIT, 100)
    bench.label([last.trace_id], picked="audit")
    assert bench.ok("audit")["next_step"].startswith("An audit is unfinished.")

    bench.label(bench.within("tuning", "fail")[:2], "pass", reviewer="second")
    status = bench.status()
    assert "Reviewers conflict on 2 traces." in status["next_step"]
    assert status["next_steps"][-1]["arguments"] == {"mode": MODE, "queue": "conflicts"}
