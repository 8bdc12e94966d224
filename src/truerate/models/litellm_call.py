"""One attempt through LiteLLM. This changes its settings, so only `litellm_worker` imports it."""

import asyncio
import os
import re
import sys
from typing import Any

import litellm

from truerate.models.calls import Endpoint, Fault, Outcome, Request
from truerate.models.catalogue import provider_of
from truerate.models.chat import chat_request, read_completion
from truerate.models.faults import from_error, timed_out

litellm.disable_hf_tokenizer_download = True

# Building a log record that nothing reads is a tenth of a call's CPU. The switch is private,
# so a release without it is only slower.
_unlogged = getattr(sys.modules.get("litellm._internal_context"), "is_internal_call", None)

# For these, LiteLLM passes on the provider's name for the model. For many others it hands back
# the name that we asked for, which confirms nothing.
_REPORTING = {
    *("openai", "azure", "anthropic", "gemini", "vertex_ai", "mistral", "groq", "deepseek", "xai"),
    *("openrouter", "together_ai", "fireworks_ai", "hosted_vllm", "lm_studio"),
}
# LiteLLM turns a reason of Claude's that it does not know into a normal end.
_STOP_REASON = re.compile(r'"stop_?[rR]eason":\s*"(\w+)"')


async def send(endpoint: Endpoint, request: Request) -> Outcome:
    if _unlogged:
        _unlogged.set(True)
    logged: dict[str, Any] = {}
    try:
        # LiteLLM's own timeout is for each read, so a trickle would never end.
        async with asyncio.timeout(endpoint.timeout):
            response = await litellm.acompletion(
                **_arguments(endpoint, request), logger_fn=logged.update
            )
    except TimeoutError:
        return timed_out(endpoint.timeout)
    except Exception as error:  # LiteLLM's errors share no narrower base.
        return _fault(error)
    completion, hidden = response.model_dump(), response._hidden_params
    ended = _STOP_REASON.search(str(logged.get("original_response")))
    if ended and "claude" in endpoint.model:
        for choice in completion["choices"]:
            choice["provider_specific_fields"] = {"native_finish_reason": ended[1]}
    if completion.get("usage"):
        # It knows what the list price leaves out, such as regions, tiers and writes to a cache.
        completion["usage"]["cost"] = hidden.get("response_cost")
    by_proxy = "llm_provider-x-litellm-call-id" in (hidden.get("additional_headers") or {})
    may_echo = by_proxy or hidden.get("custom_llm_provider") not in _REPORTING
    return read_completion(endpoint, request, completion, may_echo=may_echo)


def _fault(error: Exception) -> Fault:
    """By the provider's own answer, if one came: LiteLLM changes a status to suit the wording."""
    answer = None
    cause: BaseException | None = error
    while cause:
        if type(cause).__name__ in ("HTTPStatusError", "MaskedHTTPStatusError"):
            answer = getattr(cause, "response", answer)
        cause = cause.__context__
    if answer is not None:
        return from_error(answer.status_code, answer.text, answer.headers)
    headers = getattr(error, "litellm_response_headers", None) or {}
    return from_error(getattr(error, "status_code", None), str(error), headers)


def _arguments(endpoint: Endpoint, request: Request) -> dict[str, Any]:
    arguments = chat_request(endpoint, request) | {
        "model": endpoint.model,
        "api_base": endpoint.api_base,
        "timeout": endpoint.timeout,
        "max_retries": 0,
        "num_retries": 0,
    }
    is_own_server = endpoint.api_base and provider_of(endpoint.model) == "openai"
    if is_own_server and not os.environ.get("OPENAI_API_KEY"):
        # A local server needs no key, but the client will not start without one.
        arguments["api_key"] = "none"
    return arguments
