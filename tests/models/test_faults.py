import socket
import threading
import time
from collections import Counter
from types import SimpleNamespace

import pytest

from truerate.errors import BadInput, Incomplete, Refused

from support.judging import (
    judge_all,
    make_trace,
    make_traces,
    make_version,
    outcomes,
    sound_judge,
    truth,
)
from support.model_server import Response, server_error, verdict_reply

pytestmark = pytest.mark.usefixtures("transport")
VERSION = make_version()
TRACES = make_traces(30)
LIMITED = Response("Slow down.", 429, {"Retry-After": "0"})


def unless(marker, response):
    return lambda prompt: response if marker in prompt else sound_judge(prompt)


def test_temporary_faults_are_retried(tmp_path, server):
    faults = {
        "-1.": server_error(500),
        "-2.": server_error(529),
        "-3.": Response(drop=True),
        "-4.": Response(body={"choices": []}),
        "-5.": Response(verdict_reply("Fail"), finish_reason="error"),
        "-6.": LIMITED,
    }
    server.reply = lambda prompt: next(
        (faults.pop(marker) for marker in list(faults) if marker in prompt), sound_judge(prompt)
    )
    assert outcomes(judge_all(VERSION, TRACES, tmp_path, server)) == truth(TRACES)
    assert len(server.requests) == 36


def test_a_call_that_times_out_is_tried_again(tmp_path, server):
    late = [Response(verdict_reply("Pass"), delay=30)]
    server.reply = lambda prompt: late.pop() if late else sound_judge(prompt)
    assert outcomes(judge_all(VERSION, TRACES[:1], tmp_path, server, timeout=1.5)) == {"t0": "fail"}


def test_retry_after_is_honoured(tmp_path, server):
    limited = [Response("Slow down.", 429, {"Retry-After": "1"})]
    server.reply = lambda prompt: limited.pop() if limited else sound_judge(prompt)
    judge_all(VERSION, TRACES[:1], tmp_path, server)
    assert server.requests[1].time - server.requests[0].time >= 1


def test_concurrency_falls_until_rate_limits_stop(tmp_path, server):
    room = threading.Semaphore(4)

    def reply(prompt):
        if not room.acquire(blocking=False):
            return LIMITED
        time.sleep(0.03)
        room.release()
        return sound_judge(prompt)

    server.reply, traces = reply, make_traces(150)
    assert outcomes(judge_all(VERSION, traces, tmp_path, server, concurrency=32)) == truth(traces)
    assert len(server.requests) < 150 + 100


@pytest.mark.parametrize(
    ("response", "error", "cause"),
    [
        (Response("Incorrect API key", 401), BadInput, "API key"),
        (Response("No such model", 404), BadInput, "model is unknown"),
        (Response("Pay.", 429, error_code="insufficient_quota"), BadInput, "quota"),
        (Response("Your credit balance is too low", 400), BadInput, "quota"),
        (Response("Unsupported parameter: 'top_k'", 400), BadInput, "rejected the request"),
        (Response("Tomorrow.", 429, {"Retry-After": "86400"}), Incomplete, "1,440 minutes"),
    ],
)
def test_a_fault_that_will_not_pass_stops_the_run_early(tmp_path, server, response, error, cause):
    server.reply, got = lambda _: response, {}
    with pytest.raises(error, match=cause):
        judge_all(VERSION, make_traces(200), tmp_path, server, got, concurrency=64)
    assert len(server.requests) <= 5
    assert not got


def test_a_key_that_the_provider_echoes_is_neither_shown_nor_stored(tmp_path, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2-hunter2")
    server.reply = unless("-0.", Response("hunter2-hunter2: prompt is too long", 400))
    assert outcomes(judge_all(VERSION, TRACES[:1], tmp_path, server)) == {"t0": "too_long"}
    server.reply = lambda _: Response("Wrong key hunter2-hunter2", 401)
    with pytest.raises(BadInput) as stop:
        judge_all(VERSION, TRACES, tmp_path, server)
    assert "Wrong key [hidden]" in stop.value.full_message
    assert not any(b"hunter2" in path.read_bytes() for path in tmp_path.iterdir())


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (Response("I need more."), "unreadable"),
        (Response(None), "unreadable"),
        (Response(verdict_reply("Pass"), finish_reason="length"), "cut_off"),
        (Response("This model's maximum context length is 8192 tokens", 400), "too_long"),
        (Response("Too big", 413), "too_long"),
        (Response("", finish_reason="content_filter"), "refused"),
        (Response(choice={"message": {"role": "assistant", "refusal": "No."}}), "refused"),
        (Response("Blocked", 400, error_code="content_policy_violation"), "refused"),
    ],
)
def test_no_verdict_has_a_reason_and_is_not_asked_again(tmp_path, server, response, reason):
    server.reply = unless("-1.", response)
    for _ in range(2):
        got = outcomes(judge_all(VERSION, TRACES[:3], tmp_path, server))
        assert got == {"t0": "fail", "t1": reason, "t2": "pass"}
    assert sum("-1." in prompt for prompt in server.prompts) == 1


def test_a_prompt_that_the_server_silently_cut_gives_no_verdict(tmp_path, server):
    usage = {"prompt_tokens": 4096, "completion_tokens": 9, "total_tokens": 4105}
    server.reply = lambda prompt: Response(sound_judge(prompt), body={"usage": usage})
    traces = [make_trace("word " * count, id=str(count)) for count in (3000, 9000)]
    got = outcomes(judge_all(VERSION, traces, tmp_path, server))
    assert got == {"3000": "pass", "9000": "too_long"}


@pytest.mark.parametrize("batch", [1, 10])
@pytest.mark.parametrize("fault", [server_error(), Response("Odd input", 400)])
def test_a_trace_that_fails_in_three_runs_gets_no_verdict(tmp_path, server, batch, fault):
    server.reply, version = unless("-7.", fault), make_version(batch=batch)
    for run in range(2):
        got, server.requests = {}, []
        with pytest.raises(Incomplete, match=f"{batch} trace"):
            judge_all(version, TRACES, tmp_path, server, got)
        assert len(got) == 30 - batch
        # One more call checks that the endpoint still works.
        assert run == 0 or sum("-7." not in prompt for prompt in server.prompts) == 1
    got = outcomes(judge_all(version, TRACES, tmp_path, server))
    assert got == truth(TRACES) | {"t7": "provider_error"}


@pytest.mark.parametrize("answered", [0, 29])
@pytest.mark.parametrize("fault", [server_error(503), LIMITED])
def test_an_outage_never_becomes_no_verdicts(tmp_path, server, answered, fault):
    judge_all(VERSION, TRACES[:answered], tmp_path, server)
    server.reply = lambda _: fault
    for _ in range(4):
        got = {}
        with pytest.raises(Incomplete):
            judge_all(VERSION, TRACES, tmp_path, server, got, concurrency=4)
        assert len(got) == answered
    server.reply = sound_judge
    assert outcomes(judge_all(VERSION, TRACES, tmp_path, server)) == truth(TRACES)


@pytest.mark.parametrize(
    ("message", "cause"),
    [("Unsupported parameter", "rejected"), ("The maximum context length is 8192", "max_tokens")],
)
def test_a_rejected_parameter_never_becomes_no_verdicts(tmp_path, server, message, cause):
    server.reply = lambda _: Response(message, 400)
    for _ in range(4):
        with pytest.raises(BadInput, match=cause):
            judge_all(VERSION, TRACES[:2], tmp_path, server)


@pytest.mark.parametrize("batch", [1, 5])
def test_a_gateways_cache_does_not_hide_a_spend_limit(tmp_path, server, batch):
    version = make_version(batch=batch)
    judge_all(version, TRACES[:1], tmp_path, server)
    cached = set(server.prompts)
    limit = Response("Your allowance is used up.", 400)
    server.reply = lambda prompt: sound_judge(prompt) if prompt in cached else limit
    for _ in range(3):
        with pytest.raises(BadInput, match="account's limits"):
            judge_all(version, TRACES[:3], tmp_path, server)
        # The gateway would answer a check that came again.
        cached |= {prompt for prompt in server.prompts if "-0." in prompt}
    server.reply = sound_judge
    assert outcomes(judge_all(version, TRACES[:3], tmp_path, server)) == truth(TRACES[:3])


@pytest.mark.parametrize(("answered", "batch", "text"), [(0, 1, None), (3, 1, "\n"), (3, 5, "")])
def test_an_endpoint_whose_replies_are_all_empty_makes_no_no_verdicts(
    tmp_path, server, answered, batch, text
):
    version, got = make_version(batch=batch), {}
    judge_all(version, TRACES[:answered], tmp_path, server)
    server.reply = lambda _: Response(text)
    with pytest.raises(Incomplete, match="replies are empty"):
        judge_all(version, TRACES[:6], tmp_path, server, got)
    assert len(got) == answered
    server.reply = sound_judge
    assert outcomes(judge_all(version, TRACES[:6], tmp_path, server)) == truth(TRACES[:6])


def test_a_check_that_is_empty_by_chance_does_not_stop_the_run(tmp_path, server):
    empty = [Response(None)] * 2
    server.reply = lambda prompt: empty.pop() if empty else sound_judge(prompt)
    assert outcomes(judge_all(VERSION, TRACES[:1], tmp_path, server)) == {"t0": "unreadable"}


def test_an_endpoint_that_is_not_listening_is_named_as_such(tmp_path):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        nobody = SimpleNamespace(url=f"http://127.0.0.1:{unused.getsockname()[1]}/v1")
        with pytest.raises(Incomplete, match="connection failed"):
            judge_all(VERSION, make_traces(500), tmp_path, nobody)


def test_a_reply_from_another_model_is_refused_and_not_kept(tmp_path, server):
    expected = frozenset({"measured"})
    server.model = "newer"
    judge_all(VERSION, TRACES[:5], tmp_path, server)
    got = {}
    with pytest.raises(Refused, match="newer") as stop:
        judge_all(VERSION, TRACES, tmp_path, server, got, expect_models=expected)
    assert (stop.value.code, got) == ("model_changed", {})
    server.model = "measured"
    verdicts = judge_all(VERSION, TRACES, tmp_path, server, expect_models=expected)
    assert Counter(v.reported_model for v in verdicts.values()) == {"measured": 30}
