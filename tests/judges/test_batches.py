import json

import pytest

from support.judging import (
    entries,
    judge_all,
    make_trace,
    make_traces,
    make_version,
    outcomes,
    sound_judge,
    truth,
)
from support.model_server import ModelServer, Response

VERSION = make_version(batch=10)
TRACES = make_traces(25)


def test_answers_are_matched_by_id_and_share_their_calls_cost(tmp_path):
    usage = {"usage": {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}}
    with ModelServer(lambda p: Response(json.dumps(entries(p)[::-1]), body=usage)) as server:
        verdicts = judge_all(VERSION, TRACES, tmp_path, server)
    assert outcomes(verdicts) == truth(TRACES)
    assert sum(verdict.input_tokens for verdict in verdicts.values()) == 3000
    assert sum(verdict.cost for verdict in verdicts.values()) == pytest.approx(3 * 21e-5)
    assert all(verdict.raw.count('"id"') == 1 for verdict in verdicts.values())


def test_a_missing_repeated_or_unknown_id_is_never_guessed(tmp_path):
    def reply(prompt):
        _, repeated, renamed, unsure, *rest = entries(prompt)
        odd = [repeated, repeated, renamed | {"id": "3"}, unsure | {"result": "Maybe"}]
        return json.dumps({"verdicts": odd + rest})

    with ModelServer(reply) as server:
        got = outcomes(judge_all(VERSION, TRACES[:10], tmp_path, server))
    assert got == truth(TRACES[:10]) | dict.fromkeys(["t0", "t1", "t2", "t3"], "unreadable")


def test_a_reply_that_is_cut_off_keeps_its_finished_entries(tmp_path):
    with ModelServer(lambda p: Response(sound_judge(p)[:-6], finish_reason="length")) as server:
        got = outcomes(judge_all(VERSION, TRACES[:10], tmp_path, server))
    assert got == truth(TRACES[:10]) | {"t9": "cut_off"}


def test_a_trace_that_is_too_long_does_not_cost_its_neighbours_their_verdicts(tmp_path):
    too_long = Response("prompt is too long", 400)
    with ModelServer(lambda p: too_long if "-4." in p else sound_judge(p)) as server:
        got = outcomes(judge_all(VERSION, TRACES, tmp_path, server))
    assert got == truth(TRACES) | {"t4": "too_long"}


def test_a_new_trace_does_not_make_the_others_be_paid_for_again(tmp_path):
    with ModelServer(sound_judge) as server:
        judge_all(VERSION, TRACES[1:], tmp_path, server)
        assert outcomes(judge_all(VERSION, TRACES, tmp_path, server)) == truth(TRACES)
    assert [len(entries(prompt)) for prompt in server.prompts[3:]] == [1]


def test_a_batch_shows_no_trace_id_or_unnamed_field(tmp_path):
    traces = [make_trace(f"A{n}", id=f"sealed-{n}", label="secret") for n in range(3)]
    with ModelServer(sound_judge) as server:
        judge_all(VERSION, traces, tmp_path, server)
    assert "sealed" not in server.prompts[0]
    assert "secret" not in server.prompts[0]
