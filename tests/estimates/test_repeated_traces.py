"""Copies of one trace share one verdict, so a single miss can be a quarter of production."""

import pytest

from support.projects import ids, record, truth, write_jsonl


def copy(of, number, system=None):
    row = record(of)
    messages = [{"role": "system", "content": system}] * bool(system) + [
        {"role": "user", "content": row["input"]},
        {"role": "assistant", "content": row["output"]},
    ]
    return {"id": f"{of}-copy-{number}", "messages": messages}


def production(bench, missed, system=lambda number: None):
    """A quarter of it fails, all of that in copies that the judge misses."""
    bench.wrong = set(missed)
    rows = [copy(one, 0) for one in ids("live", 0, 225)]
    rows += [copy(missed[n % len(missed)], n, system(n)) for n in range(75)]
    return write_jsonl(bench.root / "live.jsonl", rows)


@pytest.mark.parametrize(
    ("kinds", "system"), [(3, lambda n: None), (1, lambda n: f"Today is day {n}.")]
)
def test_repeated_misses_do_not_pass_a_gate(bench, kinds, system):
    bench.validate(100, 100)
    traces = production(bench, ids("same", kinds, 0), system)
    gate = bench.cli("gate", "--traces", traces, "--limit", "20%", "--json")
    assert (gate.code, gate.json["outcome"]) == (1, "too_little_evidence")
    assert gate.json["high"] > 0.25


def test_a_repeated_trace_counts_by_its_label(bench):
    bench.validate(100, 100)
    traces = production(bench, ["same-fail-0"])
    bench.add("same", 1, 0, for_tuning=True)
    found = bench.ok("estimate", "--traces", traces)
    assert found["rate"] == pytest.approx(0.25)
    assert found["low"] > 0.15


@pytest.mark.parametrize(
    ("inputs", "splits"), [(["conversation"], 1), (["conversation", "system"], 3)]
)
def test_copies_under_other_system_prompts_share_a_split_unless_a_judge_sees_those(
    bench, inputs, splits
):
    bench.set_judge(inputs=inputs)
    rows = [
        copy(one, day, f"Today is day {day}.") | {"human": truth(one)}
        for one in ids("a", 10, 10)
        for day in range(8)
    ]
    bench.ok("import", write_jsonl(bench.root / "labels.jsonl", rows), "--label", "human")
    bench.ok("split")
    most = "SELECT count(DISTINCT split) FROM splits GROUP BY split_part(trace_id, '-copy', 1)"
    assert max(bench.sql(most)) == (splits,)
