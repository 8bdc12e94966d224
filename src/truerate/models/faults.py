"""What a provider's error means for the run.

The status decides the kind. A message can quote a trace, and providers reword theirs, so for a
rejection the wording only suggests a cause: `retries.py` finds out whose fault it is.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from truerate.models.calls import Fault, FaultKind, NoVerdict, without_secrets

_SPENT_CODE = re.compile(
    r"insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_|billing_(hard_limit|not_)"
)
_SPENT = re.compile(
    r"insufficient (quota|credits|balance|funds)|credit balance is too low|billing hard limit"
    r"|exceeded your current quota|budget has been exceeded|API usage limits",
    re.IGNORECASE,
)
_PER_MINUTE = re.compile(r"tokens per min|rate_limit_exceeded")
_NO_KEY = re.compile(
    r"missing credentials|missing \w+ api key|api[_ ]key (is )?(not valid|invalid)", re.IGNORECASE
)
_NO_MODEL = re.compile(
    r"LLM Provider NOT provided|model_not_found|model \S+ not found|(invalid|unknown) model",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    r"ContextWindowExceeded|context[_ ]length[_ ]exceeded|maximum context length"
    r"|(prompt|input) is too long|exceeds? (the )?(available |model's )?context|request too large"
    r"|longer than the context length|exceeds the maximum number of tokens",
    re.IGNORECASE,
)
_FILTERED = re.compile(
    r"ContentPolicyViolation|content[_ ](policy|filter)|(input|prompt) was flagged", re.IGNORECASE
)
# Gemini gives its wait in the body.
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")

_CREDIT = "the account's quota or credit is spent. Add to it with the provider"
_ALLOWANCE = (
    "one request is more than the account may send in a minute. Raise that limit with the "
    "provider, or lower max_tokens in the judge's params"
)
_KEY = (
    "the API key is missing, wrong or not allowed to use it. Set the provider's key in the "
    "environment (such as OPENAI_API_KEY or ANTHROPIC_API_KEY)"
)
_MODEL = (
    "the model is unknown. Check the judge's model (PROVIDER/NAME) and api_base in truerate.toml"
)
_LENGTH = "the request is too long for it. Shorten the prompt, or lower max_tokens in params"
_FILTER = "the provider's filter declined the request. Check the prompt and its examples"


def from_error(status: int | None, body: str, headers: Mapping[str, str]) -> Fault:
    """`status` is None if no answer came. `body` is the answer, or else a client's own message."""
    detail = without_secrets(_message(body))
    wait = _wait(headers, body)
    is_spent = _SPENT_CODE.search(body) or (wait is None and _SPENT.search(body))
    if status == 402 or (status == 429 and is_spent):
        return Fault(FaultKind.FATAL, _CREDIT, detail)
    if status == 401:
        return Fault(FaultKind.FATAL, _KEY, detail)
    if (status == 413 and _PER_MINUTE.search(body)) or (status == 429 and "too large" in body):
        return Fault(FaultKind.OVER_ALLOWANCE, _ALLOWANCE, detail)
    if status == 429:
        return Fault(FaultKind.RATE_LIMIT, "the rate limit was hit", detail, wait)
    if status == 529:
        return Fault(FaultKind.RATE_LIMIT, "the provider is overloaded (HTTP 529)", detail, wait)
    if status == 413 or _TOO_LONG.search(body):
        return Fault(FaultKind.REJECTED, _LENGTH, detail, reason=NoVerdict.TOO_LONG)
    is_rejected = status and 400 <= status < 500 and status not in (408, 409, 425, 499)
    if is_rejected and _FILTERED.search(body):
        return Fault(FaultKind.REJECTED, _FILTER, detail, reason=NoVerdict.REFUSED)
    if is_rejected and is_spent:
        return Fault(FaultKind.REJECTED, _CREDIT, detail)
    # LiteLLM reports a missing key as a 500.
    if status == 403 or _NO_KEY.search(body):
        return Fault(FaultKind.REJECTED, _KEY, detail)
    if status == 404 or _NO_MODEL.search(body):
        return Fault(FaultKind.REJECTED, _MODEL, detail)
    if is_rejected:
        cause = (
            f"it rejected the request (HTTP {status}). Check the account's limits with the "
            "provider, and the judge's params and reply_format in truerate.toml"
        )
        return Fault(FaultKind.REJECTED, cause, detail)
    if status == 408:
        cause = "the call timed out"
    elif status is None or "onnect" in body:
        cause = "the connection failed"
    else:
        cause = f"the provider failed with HTTP {status}"
    return Fault(FaultKind.TEMPORARY, cause, detail, wait)


def from_command(status: int, message: str) -> Fault:
    detail = without_secrets(message)
    if _TOO_LONG.search(message):
        return Fault(FaultKind.REJECTED, _LENGTH, detail, reason=NoVerdict.TOO_LONG)
    return Fault(FaultKind.TEMPORARY, f"the command exited with status {status}", detail)


def timed_out(seconds: float) -> Fault:
    return Fault(FaultKind.TEMPORARY, f"the call timed out after {seconds:g} s")


def _message(body: str) -> str:
    with suppress(ValueError, LookupError, TypeError):
        return str(json.loads(body)["error"]["message"])
    return body


def _wait(headers: Mapping[str, str], body: str) -> float | None:
    """In seconds. Retry-After may be a number or a date."""
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, TypeError):
        until = parsedate_to_datetime(headers["retry-after"])
        return max(0.0, (until - datetime.now(UTC)).total_seconds())
    return float(delay[1]) if (delay := _RETRY_DELAY.search(body)) else None
