"""The direct client and LiteLLM send the same request, and read the same from its answer."""

import pytest

from truerate.models import ByHttp, CallOptions

from support.judging import MODEL, judge_all, make_trace, make_version, sound_judge
from support.model_server import ModelServer, Response

TRACES = [make_trace("bad-1. Zw\u00f6lf \N{SNOWMAN}")]
PARAMS = {
    "temperature": 0,
    "top_p": 0.9,
    "top_k": 3,
    "min_p": 0.1,
    "seed": 1,
    "stop": ["END"],
    "max_tokens": 50,
    "max_completion_tokens": 60,
    "logprobs": True,
    "top_logprobs": 2,
    "frequency_penalty": 0.1,
    "presence_penalty": 0.2,
    "repetition_penalty": 1.1,
    "logit_bias": {"7": 1},
    "reasoning_effort": "low",
    "chat_template_kwargs": {"enable_thinking": False},
    "extra_body": {"priority": 1},
    "extra_headers": {"X-Team": "a"},
    "input_cost_per_token": 1,
    "output_cost_per_token": 2,
}
HEADERS = ("Authorization", "OpenAI-Organization", "OpenAI-Project", "X-Team", "Content-Type")


def transport_of(version, tmp_path, url):
    return version.endpoint(CallOptions(tmp_path, url)).transport


@pytest.mark.parametrize("vllm_key", ["", "for-vllm"])
@pytest.mark.parametrize(
    "settings",
    [
        {"model": MODEL},
        {"model": MODEL, "reply_format": "json_schema", "batch": 5},
        {"model": "openai/team/ours", "params": PARAMS},
        {"model": "hosted_vllm/team/ours", "params": PARAMS, "reply_format": "json_schema"},
    ],
)
def test_both_send_and_read_the_same(tmp_path, server, monkeypatch, settings, vllm_key):
    def reply(prompt):
        message = {"role": "assistant", "content": sound_judge(prompt), "reasoning_content": "Hm."}
        cached = {"cached_tokens": 80 if settings["model"] == MODEL else 0}
        usage = {"prompt_tokens": 100, "completion_tokens": 9, "prompt_tokens_details": cached}
        return Response(choice={"message": message}, body={"usage": usage})

    monkeypatch.setenv("HOSTED_VLLM_API_KEY", vllm_key)
    monkeypatch.setenv("OPENAI_ORGANIZATION", "org")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "project")
    server.reply, version = reply, make_version(**settings)
    assert transport_of(version, tmp_path, server.url) is ByHttp
    first = judge_all(version, TRACES, tmp_path / "http", server)["t"]
    monkeypatch.setattr(ByHttp, "serves", lambda _: False)
    second = judge_all(version, TRACES, tmp_path / "litellm", server)["t"]
    direct, by_litellm = server.requests
    assert direct.body == by_litellm.body
    assert [direct.headers[h] for h in HEADERS] == [by_litellm.headers[h] for h in HEADERS]
    assert (first.verdict, first.cost) == ("fail", pytest.approx(second.cost))
    for name in ("verdict", "raw", "reported_model", "input_tokens", "output_tokens"):
        assert getattr(first, name) == getattr(second, name)


@pytest.mark.parametrize(
    ("settings", "url"),
    [
        ({}, None),
        ({"model": "anthropic/claude-haiku-5-5"}, "http://127.0.0.1/v1"),
        ({"model": "openai/gpt-5.4", "params": {"max_tokens": 9}}, "http://127.0.0.1/v1"),
        ({"params": {"organization": "org"}}, "http://127.0.0.1/v1"),
        ({}, "http://127.0.0.1/v1?api-version=1"),
    ],
)
def test_what_litellm_would_rewrite_goes_through_it(tmp_path, settings, url):
    assert transport_of(make_version(**settings), tmp_path, url) is not ByHttp


def test_the_environments_proxy_is_used_unless_the_address_is_exempt(tmp_path, server, monkeypatch):
    with ModelServer(sound_judge) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        for exempt in ("", "127.0.0.1"):
            monkeypatch.setenv("no_proxy", exempt)
            judge_all(make_version(), TRACES, tmp_path, server, cache_salt=exempt)
    assert (len(proxy.requests), len(server.requests)) == (1, 1)
