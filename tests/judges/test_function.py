"""A judge that is a Python function."""

import pytest

from support.projects import record
from support.recorded import Recorded

SYNC = """
from limits import LOW

def judge(trace):
    print("noise that must not reach --json")
    with open("calls", "a") as calls:
        calls.write("x")
    assert trace.fields == {"tier": "gold"} and trace.messages[-1].content == trace.output
    return (LOW if "-fail-" in trace.input else 0.9), "because"
"""
ASYNC = """
import asyncio

running, crowded = 0, asyncio.Event()

async def judge(trace):
    global running
    running += 1
    if running > 1:
        crowded.set()
    await crowded.wait()
    return {"verdict": "fail" if "-fail-" in trace.input else "pass", "reason": "because"}
"""


def started(root, source, *flags):
    (root / "checks.py").write_text(source)
    (root / "limits.py").write_text("LOW = 0.1\n")
    bench = Recorded(root, "--function", "checks:judge", *flags)
    rows = bench.labelled(lambda one: record(one, tier="gold", secret="x"), 30, 30)
    bench.ok("import", rows, "--label", "human")
    return bench


def test_a_cut_off_moves_with_no_call_and_an_edit_makes_a_version(tmp_path):
    bench = started(tmp_path, SYNC, "--fail-below", "0", "--inputs", "conversation,tier")
    first, calls = bench.ok("tune"), (tmp_path / "calls").read_text()
    assert first["catches"]["count"] == 0
    assert len(calls) == first["catches"]["total"] + first["agrees"]["total"]
    bench.set_judge(fail_below=first["next_move"]["cut_offs"]["suggested"]["value"])
    second = bench.ok("tune")
    assert (second["catches"]["rate"], second["changed"]) == (1, ["the cut-off"])
    assert (tmp_path / "calls").read_text() == calls
    (tmp_path / "limits.py").write_text("LOW = 0.7\n")
    third = bench.ok("tune")
    assert (third["catches"]["count"], third["changed"]) == (0, ["the function's source"])


def test_an_async_function_runs_several_at_once(tmp_path):
    bench = started(tmp_path, ASYNC)
    assert bench.ok("tune")["catches"]["rate"] == 1
    assert bench.sql("SELECT DISTINCT critique FROM verdicts") == [("because",)]


@pytest.mark.parametrize(
    ("source", "code", "said"),
    [
        ("def judge(trace):\n    raise ValueError('no luck')", 4, "ValueError: no luck"),
        ("import time\ndef judge(trace):\n    time.sleep(600)", 4, "timed out"),
        ("import nothing_like_it", 2, "nothing_like_it"),
        ("def judge(trace):\n    return True", 2, "fail_words"),
    ],
)
def test_a_fault_is_never_a_verdict(tmp_path, monkeypatch, source, code, said):
    monkeypatch.setattr("truerate.models.retries.backoff", lambda _: 0)
    bench = started(tmp_path, source)
    bench.set_judge(timeout=0.05 if "sleep" in source else 60)
    ran = bench.cli("tune")
    assert ran.code == code and said in ran.err
    assert bench.sql("SELECT count(*) FROM verdicts") == [(0,)]


BLOCKING = """
import time

first = []

async def judge(trace):
    first.append(trace.input)
    if trace.input == first[0]:
        time.sleep(600)
    return "fail" if "-fail-" in trace.input else "pass"
"""


def test_an_async_function_that_blocks_on_one_trace_holds_up_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr("truerate.models.retries.backoff", lambda _: 0)
    bench = started(tmp_path, BLOCKING)
    bench.set_judge(timeout=1)
    ran = bench.cli("tune")
    assert ran.code == 4 and "No answer yet for 1 trace:" in ran.err
