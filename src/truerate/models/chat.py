"""A request and its answer in OpenAI's chat format, which both API transports speak."""

from collections.abc import Mapping
from typing import Any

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
from truerate.models.catalogue import provider_of

# Why a reply ended, in each provider's word. Any other reason is a normal end.
_CUT_OFF = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}
_REFUSED = {"content_filter", "content_filtered", "refusal", "safety", "sensitive"}
_BROKEN = {"error", "network_error", "abort", "insufficient_system_resource"}
_BROKEN |= {"schema_enforcement_failed", "malformed_response", "malformed_model_output"}
# No server's context is smaller, so a lower count is no sign of a cut.
_SMALLEST_CONTEXT = 2000
_NO_REPLY = Fault(FaultKind.TEMPORARY, "the provider's answer held no reply")


def chat_request(endpoint: Endpoint, request: Request) -> dict[str, Any]:
    """The messages, the schema and the judge's params, as LiteLLM names them."""
    provider = provider_of(endpoint.model)
    content: str | list[dict[str, Any]] = request.text
    # Other providers cache a repeated start unasked. Claude refuses a block that is blank.
    marked = "claude" in endpoint.model and provider != "openai"
    if marked and request.prefix.strip() and request.rest.strip():
        content = [
            {"type": "text", "text": request.prefix, "cache_control": {"type": "ephemeral"}},
            {"type": "text", "text": request.rest},
        ]
    fields = endpoint.params | {"messages": [{"role": "user", "content": content}]}
    if endpoint.schema:
        schema = {"name": "verdict", "strict": True, "schema": endpoint.schema}
        fields["response_format"] = {"type": "json_schema", "json_schema": schema}
    if provider in ("ollama", "ollama_chat"):
        # By default it cuts a long prompt, and answers as if it had read it all.
        whole = {"truncate": False, "shift": False}
        fields["extra_body"] = endpoint.params.get("extra_body", {}) | whole
    return fields


def read_completion(
    endpoint: Endpoint, request: Request, completion: Any, *, may_echo: bool
) -> Outcome:
    """`may_echo`: something on the way puts the name that we asked for in place of the model's."""
    try:
        choice = completion["choices"][0]
        message = choice["message"]
        native = (choice.get("provider_specific_fields") or choice).get("native_finish_reason")
        ended = {str(choice.get("finish_reason")).lower(), str(native).lower()}
        if ended & _BROKEN:
            cause = "the provider failed part of the way through a reply"
            return Fault(FaultKind.TEMPORARY, cause, is_charged=True)
        own = message.get("provider_specific_fields") or {}
        refusal = message.get("refusal") or own.get("refusal")
        usage = completion.get("usage") or {}
        # LiteLLM writes zeros where the provider sent no counts.
        sent = usage.get("prompt_tokens") or None
        stop = NoVerdict.CUT_OFF if ended & _CUT_OFF else None
        if _was_cut(request, sent or 0):
            stop = NoVerdict.TOO_LONG
        elif refusal or ended & _REFUSED:
            stop = NoVerdict.REFUSED
        model = completion.get("model") or None
        return Reply(
            text=storable(_thinking(message) + (refusal or _text(message.get("content")))),
            stop=stop,
            model=None if may_echo and _is_as_asked(model, endpoint.model) else model,
            input_tokens=sent,
            output_tokens=sent and usage.get("completion_tokens"),
            cost=sent and _cost(endpoint, usage),
            tokens=tuple(map(_token, (choice.get("logprobs") or {}).get("content") or ())),
        )
    except (LookupError, TypeError, AttributeError):
        return _NO_REPLY


def _text(content: str | list[dict[str, Any]] | None) -> str:
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return content or ""


def _thinking(message: Mapping[str, Any]) -> str:
    """Servers take the thinking out of a reply. It is part of the raw reply, so it goes back."""
    thinking = message.get("reasoning_content") or message.get("reasoning")
    return f"<think>{thinking}</think>" if thinking else ""


def _token(token: Mapping[str, Any]) -> Token:
    others = {top["token"]: top["logprob"] for top in token.get("top_logprobs") or ()}
    return Token(token["token"], token["logprob"], others)


def _was_cut(request: Request, tokens_read: int) -> bool:
    """Some servers drop the overflow and say nothing. A word takes at least one token."""
    return tokens_read >= _SMALLEST_CONTEXT and len(request.text.split()) > tokens_read


def _is_as_asked(reported: str | None, asked: str) -> bool:
    return f"/{asked}".endswith(f"/{reported}") or str(reported).endswith(f"/{asked}")


def _cost(endpoint: Endpoint, usage: Mapping[str, Any]) -> float | None:
    # Some gateways state it. A zero there, as from LiteLLM, can mean only that none is known.
    if isinstance(stated := usage.get("cost"), int | float) and stated > 0:
        return stated
    if endpoint.price is None:
        return None
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
    return endpoint.price.of(usage["prompt_tokens"], usage.get("completion_tokens") or 0, cached)
