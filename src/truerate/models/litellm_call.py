"""One attempt through LiteLLM. This changes its settings, so only `litellm_worker` imports it."""

import asyncio
import os
import sys
from dataclasses import replace
from typing import Any

import litellm

from truerate.models.calls import (
    Endpoint,
    Fault,
    FaultKind,
    NoVerdict,
    Outcome,
    Reply,
    Request,
    Token,
    storable,
)
from truerate.models.faults import from_error, timed_out

litellm.disable_hf_tokenizer_download = True

# Building a log record that nothing reads is a tenth of a call's CPU. The switch is private,
# so a release without it is only slower.
_unlogged = getattr(sys.modules.get("litellm._internal_context"), "is_internal_call", None)

_STOPS = {"length": NoVerdict.CUT_OFF, "content_filter": NoVerdict.REFUSED}
_OLLAMA = ("ollama", "ollama_chat")
# For these, LiteLLM hands back the name that we asked for, which confirms nothing.
_UNCONFIRMED = (*_OLLAMA, "bedrock")
# No server's context is smaller, so a lower count is no sign of a cut.
_SMALLEST_CONTEXT = 2000


async def send(endpoint: Endpoint, request: Request) -> Outcome:
    if _unlogged:
        _unlogged.set(True)
    try:
        # LiteLLM's own timeout is for each read, so a trickle would never end.
        async with asyncio.timeout(endpoint.timeout):
            response = await litellm.acompletion(**_arguments(endpoint, request))
    except TimeoutError:
        return timed_out(endpoint.timeout)
    except Exception as error:  # LiteLLM's errors share no narrower base.
        headers = getattr(error, "litellm_response_headers", None) or {}
        # The provider's code tells spent quota from a rate limit, and the message lacks it.
        body = getattr(error, "body", None)
        code = f" ({body['code']})" if isinstance(body, dict) and body.get("code") else ""
        return from_error(getattr(error, "status_code", None), f"{error}{code}", headers)
    outcome = _outcome(response)
    if isinstance(outcome, Reply) and _was_cut(request, outcome.input_tokens or 0):
        return replace(outcome, stop=NoVerdict.TOO_LONG)
    return outcome


def _was_cut(request: Request, tokens_read: int) -> bool:
    """Some servers drop the overflow and say nothing. A word takes at least one token."""
    return tokens_read >= _SMALLEST_CONTEXT and len(request.text.split()) > tokens_read


def _arguments(endpoint: Endpoint, request: Request) -> dict[str, Any]:
    provider = endpoint.model.partition("/")[0]
    content: str | list[dict[str, Any]] = request.text
    # Other providers cache a repeated start unasked. Claude refuses a block that is blank.
    marked = "claude" in endpoint.model and provider != "openai"
    if marked and request.prefix.strip() and request.rest.strip():
        content = [
            {"type": "text", "text": request.prefix, "cache_control": {"type": "ephemeral"}},
            {"type": "text", "text": request.rest},
        ]
    arguments = endpoint.params | {
        "model": endpoint.model,
        "messages": [{"role": "user", "content": content}],
        "api_base": endpoint.api_base,
        "timeout": endpoint.timeout,
        "max_retries": 0,
        "num_retries": 0,
    }
    if endpoint.schema:
        schema = {"name": "verdict", "strict": True, "schema": endpoint.schema}
        arguments["response_format"] = {"type": "json_schema", "json_schema": schema}
    if provider in _OLLAMA:
        # By default it cuts a long prompt, and answers as if it had read it all.
        whole = {"truncate": False, "shift": False}
        arguments["extra_body"] = endpoint.params.get("extra_body", {}) | whole
    if endpoint.api_base and provider == "openai" and not os.environ.get("OPENAI_API_KEY"):
        # A local server needs no key, but the client will not start without one.
        arguments["api_key"] = "none"
    return arguments


def _outcome(response: Any) -> Outcome:
    if not response.choices:
        return Fault(FaultKind.TEMPORARY, "the provider's answer held no reply")
    choice = response.choices[0]
    native = getattr(choice, "provider_specific_fields", None) or {}
    if str(native.get("native_finish_reason")).lower() in ("error", "network_error"):
        return Fault(FaultKind.TEMPORARY, "the provider failed part of the way through its reply")
    refusal = getattr(choice.message, "refusal", None)
    usage = getattr(response, "usage", None)
    # LiteLLM writes zeros where the provider sent no counts.
    counted = usage if usage and usage.prompt_tokens else None
    hidden = response._hidden_params
    logprobs = getattr(getattr(choice, "logprobs", None), "content", None) or ()
    text = refusal or choice.message.content or ""
    # LiteLLM takes the thinking out of a reply. It is part of the raw reply, so it goes back.
    if thinking := getattr(choice.message, "reasoning_content", None):
        text = f"<think>{thinking}</think>{text}"
    return Reply(
        text=storable(text),
        stop=NoVerdict.REFUSED if refusal else _STOPS.get(choice.finish_reason),
        model=None if hidden.get("custom_llm_provider") in _UNCONFIRMED else response.model or None,
        input_tokens=counted and counted.prompt_tokens,
        output_tokens=counted and counted.completion_tokens,
        cost=counted and hidden.get("response_cost"),
        tokens=tuple(
            Token(t.token, t.logprob, {top.token: top.logprob for top in t.top_logprobs or ()})
            for t in logprobs
        ),
    )
