import asyncio
import json
import math
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from truerate.errors import BadInput, Incomplete
from truerate.judges import ask, request_text
from truerate.models import CallOptions, forget_replies, spent_from
from truerate.watching import Watcher, watched_by

from support.judging import (
    BUDGET,
    judge_all,
    make_trace,
    make_traces,
    make_version,
    outcomes,
    sound_judge,
    truth,
)
from support.model_server import ModelServer, Response, verdict_reply

VERSION = make_version()
TRACES = make_traces(20)


def in_a_process(folder, server, count, then=""):
    script = (
        "import signal, sys, types, pathlib; from support.judging import *\n"
        # A suite that is started in the background inherits an ignored Ctrl-C.
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"judge_all(make_version(), make_traces({count}), pathlib.Path({str(folder)!r}), "
        f"types.SimpleNamespace(url={server.url!r}), concurrency=4)\n{then}"
    )
    tests = str(Path(__file__).parents[1])
    return subprocess.Popen(
        [sys.executable, "-c", script],
        env=os.environ | {"PYTHONPATH": tests},
        stderr=subprocess.PIPE,
    )


def test_only_what_was_configured_is_sent(tmp_path, server):
    version = make_version(params={"temperature": 0})
    judge_all(version, TRACES[:1], tmp_path, server)
    assert server.requests[0].body == {
        "model": "gpt-4o-mini-2024-07-18",
        "messages": [{"role": "user", "content": request_text(version, TRACES)}],
        "temperature": 0,
    }


def test_a_schema_asks_for_the_critique_first_and_the_declared_words(tmp_path, server):
    version = make_version(reply_format="json_schema", pass_words=["Yes"], fail_words=["No"])
    judge_all(version, TRACES[:1], tmp_path, server)
    asked = server.requests[0].body["response_format"]["json_schema"]["schema"]["properties"]
    assert (list(asked), asked["result"]["enum"]) == (["critique", "result"], ["Yes", "No"])


def test_the_unchanging_part_is_marked_for_claudes_prompt_cache(tmp_path, server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")
    usage = {"input_tokens": 10, "cache_read_input_tokens": 1000, "output_tokens": 5}
    content = [{"type": "text", "text": verdict_reply("Fail")}]
    body = {"type": "message", "content": content, "stop_reason": "end_turn", "usage": usage}
    server.reply = lambda _: Response(body=body)
    version = make_version(model="anthropic/claude-haiku-4-5-20251001")
    got = judge_all(version, TRACES[:2], tmp_path, server)["t0"]
    first, second = (request.body["messages"][0]["content"] for request in server.requests)
    assert first[0] == second[0]
    assert [block.get("cache_control") for block in first] == [{"type": "ephemeral"}, None]
    assert (got.verdict, got.input_tokens) == ("fail", 1010)
    assert got.cost == pytest.approx(10e-6 + 1000e-7 + 25e-6)


def test_a_repeated_run_makes_no_call_and_starts_no_process(tmp_path, server):
    first = judge_all(VERSION, TRACES, tmp_path, server)
    again = judge_all(VERSION, TRACES, tmp_path, server)
    assert again == {id: replace(verdict, cached=True) for id, verdict in first.items()}
    process = in_a_process(
        tmp_path, server, 20, "import psutil; assert not psutil.Process().children()"
    )
    assert (process.communicate()[1], process.returncode, len(server.requests)) == (b"", 0, 20)


def test_any_change_to_the_request_or_its_endpoint_asks_again(tmp_path, server):
    changes = [{}, {"model_version": "2"}, {"params": {"seed": 1}}, {"definition": "Rude."}]
    for change in [*changes, {"reply_format": "json_schema"}, {"model": "openai/other"}]:
        judge_all(make_version(**change), TRACES[:1], tmp_path, server)
    for _ in range(2):
        judge_all(VERSION, TRACES[:1], tmp_path, server, cache_salt="repeat")
    with ModelServer(sound_judge) as other:
        judge_all(VERSION, TRACES[:1], tmp_path, other)
    assert (len(server.requests), len(other.requests)) == (7, 1)


def test_an_endpoint_from_the_environment_is_part_of_the_key(tmp_path, server, monkeypatch):
    with ModelServer(sound_judge) as other:
        for endpoint in (server, other, server):
            monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
            judge_all(VERSION, TRACES[:1], tmp_path)
    assert (len(server.requests), len(other.requests)) == (1, 1)


def test_exact_duplicates_share_a_call(tmp_path, server):
    traces = [make_trace("bad-1.", id=str(number)) for number in range(50)]
    assert outcomes(judge_all(VERSION, traces, tmp_path, server)) == truth(traces)
    assert len(server.requests) == 1


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_after_a_kill_only_calls_in_flight_are_paid_for_again(tmp_path, server, how):
    halfway, killed = threading.Event(), threading.Event()

    def reply(prompt):
        if len(server.requests) > 40:
            halfway.set()
            killed.wait(60)
        return sound_judge(prompt)

    server.reply = reply
    process = in_a_process(tmp_path, server, 80)
    assert halfway.wait(120)
    process.send_signal(how)
    process.communicate(timeout=50)
    killed.set()
    traces = make_traces(80)
    assert outcomes(judge_all(VERSION, traces, tmp_path, server)) == truth(traces)
    assert len(server.requests) <= 80 + 4


def test_tokens_and_cost_are_kept_and_unknown_is_not_zero(tmp_path, server):
    known = judge_all(VERSION, TRACES[:1], tmp_path, server)["t0"]
    assert known.cost == pytest.approx(known.input_tokens * 15e-8 + known.output_tokens * 60e-8)
    unpriced = judge_all(make_version(model="openai/ours"), TRACES[:1], tmp_path, server)["t0"]
    assert (unpriced.input_tokens, unpriced.cost) == (known.input_tokens, None)
    server.reply = lambda prompt: Response(sound_judge(prompt), body={"usage": None, "model": None})
    bare = judge_all(VERSION, TRACES[1:2], tmp_path, server)["t1"]
    assert (bare.input_tokens, bare.output_tokens, bare.cost, bare.reported_model) == (None,) * 4
    assert spent_from(tmp_path, BUDGET) == (3, known.cost)
    assert spent_from(tmp_path, "another") == (0, 0)


def test_a_limit_on_calls_stops_a_run_that_then_carries_on(tmp_path, server):
    got = {}
    with pytest.raises(Incomplete, match="limit of 7 calls"):
        judge_all(VERSION, TRACES, tmp_path, server, got, max_calls=7)
    assert len(got) == len(server.requests) == 7
    assert outcomes(judge_all(VERSION, TRACES, tmp_path, server, max_calls=13)) == truth(TRACES)


@pytest.mark.parametrize("critique", ["Short.", "Far longer than expected. " * 400])
def test_a_limit_on_cost_holds_at_any_concurrency(tmp_path, server, critique):
    server.reply = lambda _: verdict_reply("Pass", critique)
    limit = 0.002 if len(critique) < 100 else 0.02
    with pytest.raises(Incomplete, match="cost limit"):
        judge_all(VERSION, make_traces(200), tmp_path, server, max_cost=limit, concurrency=64)
    assert 0.85 * limit < spent_from(tmp_path, BUDGET)[1] <= limit


def test_a_limit_on_cost_needs_a_price(tmp_path, server):
    with pytest.raises(BadInput, match="number of calls"):
        judge_all(make_version(model="openai/ours"), TRACES, tmp_path, server, max_cost=1)
    assert not server.requests
    prices = {"input_cost_per_token": 0.001, "output_cost_per_token": 0.002}
    priced = make_version(model="openai/priced", params=prices)
    got = judge_all(priced, TRACES[:1], tmp_path, server, max_cost=1)["t0"]
    assert got.cost == pytest.approx(got.input_tokens * 0.001 + got.output_tokens * 0.002)


def test_the_calls_are_announced_before_any_is_made(tmp_path, server):
    seen = []

    class Recorder(Watcher):
        def note(self, text):
            seen.append((text, len(server.requests)))

        def begin(self, title, total):
            seen.append((title, total))

        def advance(self, done):
            seen.extend([1] * done)

        def end(self):
            seen.append("end")

    judge_all(VERSION, TRACES[:5], tmp_path, server)
    with watched_by(Recorder()):
        judge_all(VERSION, TRACES, tmp_path, server)
    note = f"15 calls to {VERSION.model} for 15 traces (the other 5 need none), under $0.01."
    assert seen == [(note, 5), ("Judging", 20), *[1] * 20, "end"]


def test_a_field_that_no_trace_has_is_refused_before_any_call(tmp_path, server):
    with pytest.raises(BadInput, match="field gold"):
        judge_all(make_version(inputs=["conversation", "gold"]), TRACES, tmp_path, server)
    assert not server.requests


def test_runs_work_side_by_side_in_threads_and_inside_an_event_loop(tmp_path, server):
    async def inside_a_loop():
        return outcomes(judge_all(VERSION, TRACES, tmp_path, server))

    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(asyncio.run, inside_a_loop()) for _ in range(3)]
    assert [run.result() for run in runs] == [truth(TRACES)] * 3


@pytest.mark.parametrize("batch", [1, 10])
def test_forgetting_leaves_no_text_in_the_files(tmp_path, server, batch):
    def reply(prompt):
        critique = "Ada Private " * 900 if "-1." in prompt else "Other."
        return sound_judge(prompt).replace("Checked.", critique)

    server.reply, version = reply, make_version(batch=batch)
    judge_all(version, TRACES, tmp_path, server)
    spent = spent_from(tmp_path, BUDGET)
    assert any(b"Ada Private" in path.read_bytes() for path in tmp_path.iterdir())
    assert forget_replies(tmp_path, [TRACES[1].content_hash]) == batch
    assert not any(b"Ada Private" in path.read_bytes() for path in tmp_path.iterdir())
    assert spent_from(tmp_path, BUDGET) == spent
    assert all(v.cached for v in judge_all(version, TRACES[10:], tmp_path, server).values())


def test_a_damaged_cache_is_named(tmp_path, server):
    (tmp_path / "replies.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(BadInput, match=r"replies\.sqlite"):
        judge_all(VERSION, TRACES, tmp_path, server)


def test_log_probabilities_give_the_chance_of_fail(tmp_path, server):
    def token(text, **others):
        top = [{"token": word, "logprob": math.log(p)} for word, p in others.items()]
        return {"token": text, "logprob": math.log(others.get(text, 1)), "top_logprobs": top}

    tokens = [token('{"critique": "A '), token("fail"), token('.", "result": "')]
    tokens += [token("Fail", Fail=0.6, Pass=0.2, Maybe=0.2), token('"}')]
    text = "".join(one["token"] for one in tokens)
    server.reply = lambda _: Response(text, choice={"logprobs": {"content": tokens}})
    version = make_version(params={"logprobs": True, "top_logprobs": 5})
    for _ in range(2):
        got = judge_all(version, TRACES[:1], tmp_path, server)["t0"]
        assert got.confidence == pytest.approx(0.75)


def test_a_one_token_judge_is_not_cut_off(tmp_path, server):
    server.reply = lambda _: Response("No", finish_reason="length")
    version = make_version("{output}?", pass_words=["Yes"], fail_words=["No"])
    assert outcomes(judge_all(version, TRACES[:1], tmp_path, server)) == {"t0": "fail"}


def test_a_free_form_question_has_no_schema_and_counts_as_spending(tmp_path, server):
    server.reply = lambda prompt: json.dumps(prompt)
    version = make_version(reply_format="json_schema", params={"max_tokens": 5})
    assert ask(version, "Ideas?", CallOptions(tmp_path, server.url, budget_id=BUDGET)) == '"Ideas?"'
    assert server.requests[0].body.keys() == {"model", "messages"}
    assert spent_from(tmp_path, BUDGET)[0] == 1
