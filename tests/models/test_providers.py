"""Errors and replies in the shapes that each provider documents."""

import pytest

from truerate.errors import BadInput, Incomplete

from support.judging import judge_all, make_traces, make_version, outcomes, sound_judge, truth
from support.model_server import Response, verdict_reply

VERSION = make_version()
CLAUDE = make_version(model="anthropic/claude-haiku-5-5")
TRACES = make_traces(12)
TOO_LARGE = "Request too large for m on tokens per min (TPM): Limit 6000, Requested 6294."
both_transports = pytest.mark.usefixtures("transport")


def in_turn(*responses):
    left = list(responses)
    return lambda prompt: left.pop(0) if left else sound_judge(prompt)


def from_claude(stop_reason, result):
    content = [{"type": "text", "text": verdict_reply(result)}]
    usage = {"input_tokens": 10, "output_tokens": 5}
    body = {"type": "message", "content": content, "stop_reason": stop_reason, "usage": usage}
    return Response(body=body)


@both_transports
@pytest.mark.parametrize(
    "message", ["You have reached your specified API usage limits.", "Words never seen before."]
)
def test_an_accounts_fault_near_the_end_never_becomes_no_verdicts(tmp_path, server, message):
    judge_all(VERSION, TRACES[:10], tmp_path, server)
    server.reply = lambda _: Response(message, 400)
    for _ in range(4):
        with pytest.raises(BadInput, match="credit" if "limits" in message else "rejected") as stop:
            judge_all(VERSION, TRACES, tmp_path, server)
        assert stop.value.excerpt == message
    server.reply = sound_judge
    assert outcomes(judge_all(VERSION, TRACES, tmp_path, server)) == truth(TRACES)


@both_transports
@pytest.mark.parametrize(
    ("response", "runs", "reason"),
    [
        (Response("m requires moderation. Your input was flagged for violence", 403), 1, "refused"),
        (Response("Forbidden", 403), 3, "provider_error"),
        (Response("Invalid text: 'insufficient funds'", 400), 3, "provider_error"),
        (Response("Invalid text: 'rate limit, API key invalid'", 400), 3, "provider_error"),
    ],
)
@pytest.mark.parametrize("count", [1, 12])
def test_a_traces_own_fault_does_not_block_the_run(tmp_path, server, response, runs, reason, count):
    server.reply = lambda prompt: response if "-0." in prompt else sound_judge(prompt)
    for _ in range(runs - 1):
        with pytest.raises(Incomplete, match="1 trace: the request was rejected, though others"):
            judge_all(VERSION, TRACES[:count], tmp_path, server)
    got = outcomes(judge_all(VERSION, TRACES[:count], tmp_path, server))
    assert got == truth(TRACES[:count]) | {"t0": reason}


@both_transports
@pytest.mark.parametrize("status", [413, 429])
def test_an_accounts_size_limit_halves_a_batch_and_is_never_too_long(tmp_path, server, status):
    limit = Response(TOO_LARGE, status, error_code="rate_limit_exceeded")
    server.reply = lambda prompt: limit if "-1." in prompt else sound_judge(prompt)
    for _ in range(4):
        with pytest.raises(BadInput, match="account may send"):
            judge_all(VERSION, TRACES, tmp_path, server)
    server.reply = lambda prompt: limit if prompt.count("<trace id") > 3 else sound_judge(prompt)
    for version in (VERSION, make_version(batch=10)):
        assert outcomes(judge_all(version, TRACES, tmp_path, server)) == truth(TRACES)


@both_transports
@pytest.mark.parametrize(
    "error",
    [
        {"code": "credit_balance_exhausted"},
        {"code": "project_spend_limit_exceeded"},
        {"type": "insufficient_quota", "code": None},
    ],
)
def test_spent_credit_is_not_retried(tmp_path, server, error):
    server.reply = lambda _: Response(status=429, body={"error": {"message": "No."} | error})
    with pytest.raises(BadInput, match="credit is spent"):
        judge_all(VERSION, TRACES[:1], tmp_path, server)
    assert len(server.requests) == 1


@both_transports
def test_a_wait_that_is_given_in_the_body_is_honoured(tmp_path, server):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "600s"}]
    error = {"message": "You exceeded your current quota.", "details": details}
    server.reply = lambda _: Response(status=429, body={"error": error})
    with pytest.raises(Incomplete, match="wait of 10 minutes"):
        judge_all(VERSION, TRACES[:1], tmp_path, server)


def test_claude_overloaded_is_waited_for_and_named(tmp_path, server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")
    server.reply = lambda _: Response("Overloaded", 529, {"Retry-After": "0"})
    with pytest.raises(Incomplete, match=r"overloaded \(HTTP 529\)"):
        judge_all(CLAUDE, TRACES[:1], tmp_path, server)
    assert len(server.requests) == 8


def test_a_reply_that_never_matched_its_schema_is_asked_for_again(tmp_path, server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")
    broken = from_claude("schema_enforcement_failed", "Pass")
    server.reply = in_turn(broken, from_claude("end_turn", "Fail"))
    assert outcomes(judge_all(CLAUDE, TRACES[:1], tmp_path, server)) == {"t0": "fail"}


def test_a_missing_key_for_a_named_provider_is_named(tmp_path, server, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN", raising=False)
    with pytest.raises(BadInput, match="API key"):
        judge_all(CLAUDE, TRACES, tmp_path, server)


@both_transports
@pytest.mark.parametrize(
    ("headers", "answers_as", "reported"),
    [
        ({}, None, "ours"),
        ({"x-litellm-call-id": "1"}, None, None),
        ({"x-litellm-call-id": "1"}, "real-2026-01-01", "real-2026-01-01"),
    ],
)
def test_a_name_that_a_proxy_echoes_confirms_nothing(
    tmp_path, server, headers, answers_as, reported
):
    server.model = answers_as
    server.reply = lambda prompt: Response(sound_judge(prompt), headers=headers)
    got = judge_all(make_version(model="openai/ours"), TRACES[:1], tmp_path, server)
    assert got["t0"].reported_model == reported


@pytest.mark.parametrize("model", ["litellm_proxy/ours", "azure_ai/ours"])
def test_a_name_that_litellm_echoes_confirms_nothing(tmp_path, server, monkeypatch, model):
    monkeypatch.setenv("AZURE_AI_API_KEY", "not-a-real-key")
    got = judge_all(make_version(model=model), TRACES[:1], tmp_path, server)["t0"]
    assert (got.verdict, got.reported_model, got.cost) == ("fail", None, None)


@both_transports
def test_an_unlisted_models_cost_is_unknown(tmp_path, server):
    got = judge_all(make_version(model="openai/meta/ours"), TRACES[:1], tmp_path, server)
    assert got["t0"].cost is None
