import json
import re

import pytest

from support.projects import DEFINITION, MODE, trace_id_in, truth


@pytest.fixture
def pasting(bench):
    bench.ok("init", "--mode", MODE, "--judge", "chat", "--model", "chat-2025-01-01", "--paste")
    bench.add("a", 30, 30)
    return bench


def entries(prompt):
    found = re.findall(r'<trace id="(\w+)">(.*?)</trace>', prompt, re.DOTALL)
    return [{"id": id, "result": truth(trace_id_in(text))} for id, text in found]


def give(bench, verdicts):
    reply = f"Sure!\r\n```json\r\n{json.dumps({'verdicts': verdicts}, indent=2)}\r\n```"
    return bench.cli("paste", "chat", "--json", stdin=reply)


def answer_all(bench):
    prompt = bench.ok("paste", "chat")["prompt"]
    while prompt:
        prompt = give(bench, entries(prompt)).json["prompt"]


def test_a_round_waits_for_pasted_answers_ten_traces_at_a_time(pasting):
    waiting = pasting.cli("tune", "chat")
    assert (waiting.code, "truerate paste chat" in waiting.err) == (4, True)
    shown = pasting.cli("paste", "chat").out
    assert (len(entries(shown)), DEFINITION in shown) == (10, True)
    answer_all(pasting)
    tuned = pasting.ok("tune", "chat")
    assert (tuned["catches"]["rate"], tuned["agrees"]["rate"], tuned["no_verdict"]) == (1, 1, 0)
    assert pasting.sql("SELECT DISTINCT reported_model FROM verdicts") == [(None,)]
    assert not pasting.server.requests


def test_the_wrong_answer_stores_nothing_and_a_partial_one_loses_nothing(pasting):
    pasting.cli("tune", "chat")
    before = pasting.ok("paste", "chat")
    assert give(pasting, [{"id": "1", "result": "Pass"}]).code == 2
    assert pasting.ok("paste", "chat") == before
    asked = entries(before["prompt"])
    (pasting.root / "reply.txt").write_text(json.dumps(asked[2:]), encoding="utf-8-sig")
    after = pasting.ok("paste", "chat", "--answer", pasting.root / "reply.txt")
    assert (after["answered"], after["missing"], after["waiting"]) == (8, 2, before["waiting"] - 8)
    assert entries(after["prompt"])[:2] == asked[:2]


def test_a_trace_that_the_assistant_leaves_out_three_times_gets_no_verdict(pasting):
    pasting.cli("tune", "chat")
    for _ in range(3):
        give(pasting, entries(pasting.ok("paste", "chat")["prompt"])[1:])
    answer_all(pasting)
    assert pasting.ok("tune", "chat")["no_verdict"] == 1


def test_a_final_test_cannot_be_abandoned_once_an_answer_was_pasted(pasting):
    pasting.cli("tune", "chat")
    answer_all(pasting)
    pasting.ok("tune", "chat")
    assert pasting.cli("final", "chat", "--yes").code == 4
    pasting.ok("final", "chat", "--abandon")
    assert pasting.ok("paste", "chat")["prompt"] is None
    pasting.cli("final", "chat", "--yes")
    give(pasting, entries(pasting.ok("paste", "chat")["prompt"]))
    pasting.refused("test_seen", "final", "chat", "--abandon")


def test_a_judge_that_calls_its_model_has_nothing_to_paste(bench):
    ran = bench.cli("paste")
    assert (ran.code, "paste = true" in ran.err) == (2, True)
