"""What a provider's error means for the run."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from truerate.models.calls import Fault, FaultKind, NoVerdict, Outcome, Reply, without_secrets

# Statuses alone mislead: spent quota comes as 429 or 400, and a missing key as 500.
_QUOTA = re.compile(
    r"insufficient[_ ](quota|credits|balance|funds)|credit balance is too low|billing hard limit"
    r"|exceeded your current quota(?!.*retry)|budget has been exceeded",
    re.IGNORECASE | re.DOTALL,
)
_NO_KEY = re.compile(r"missing credentials|api[_ ]key (is )?(not valid|invalid)", re.IGNORECASE)
_NO_MODEL = re.compile(
    r"LLM Provider NOT provided|model_not_found|model \S+ not found|(invalid|unknown) model",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    r"ContextWindowExceeded|context[_ ]length[_ ]exceeded|maximum context length"
    r"|(prompt|input) is too long|exceeds? (the )?(available |model's )?context|request too large"
    r"|longer than the context length",
    re.IGNORECASE,
)
_FILTERED = re.compile(r"ContentPolicyViolation|content[_ ](policy|filter)", re.IGNORECASE)


def from_error(
    status: int | None, message: str, headers: Mapping[str, str], error: object = None
) -> Outcome:
    # The provider's code tells spent quota from a rate limit, and the message lacks it.
    if isinstance(error, dict) and error.get("code"):
        message += f" ({error['code']})"
    detail = without_secrets(message)
    if status == 402 or _QUOTA.search(message):
        cause = "the account's quota or credit is spent. Add to it with the provider"
        return Fault(FaultKind.FATAL, cause, detail)
    if status in (401, 403) or _NO_KEY.search(message):
        cause = (
            "the API key is missing, wrong or not allowed to use it. Set the provider's key in "
            "the environment (such as OPENAI_API_KEY or ANTHROPIC_API_KEY)"
        )
        return Fault(FaultKind.FATAL, cause, detail)
    if status == 404 or _NO_MODEL.search(message):
        cause = (
            "the model is unknown. Check the judge's model (PROVIDER/NAME, such as "
            "openai/gpt-4o-2024-08-06) and api_base in truerate.toml"
        )
        return Fault(FaultKind.FATAL, cause, detail)
    if status == 413 or _TOO_LONG.search(message):
        return Reply(detail, NoVerdict.TOO_LONG)
    if status == 429:
        return Fault(FaultKind.RATE_LIMIT, "the rate limit was hit", detail, _wait(headers))
    if status and 400 <= status < 500 and status not in (408, 409, 425, 499):
        if _FILTERED.search(message):
            return Reply(detail, NoVerdict.REFUSED)
        cause = (
            f"it rejected the request (HTTP {status}). Check the judge's params and reply_format "
            "in truerate.toml"
        )
        return Fault(FaultKind.REJECTED, cause, detail)
    if status == 408:
        cause = "the call timed out"
    elif status is None or "onnect" in message:
        cause = "the connection failed"
    else:
        cause = f"the provider failed with HTTP {status}"
    return Fault(FaultKind.TEMPORARY, cause, detail, _wait(headers))


def from_command(status: int, message: str) -> Outcome:
    detail = without_secrets(message)
    if _TOO_LONG.search(message):
        return Reply(detail, NoVerdict.TOO_LONG)
    return Fault(FaultKind.TEMPORARY, f"the command exited with status {status}", detail)


def timed_out(seconds: float) -> Fault:
    return Fault(FaultKind.TEMPORARY, f"the call timed out after {seconds:g} s")


def _wait(headers: Mapping[str, str]) -> float | None:
    """Retry-After in seconds. It may be a number or a date."""
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError, TypeError):
        until = parsedate_to_datetime(headers["retry-after"])
        return max(0.0, (until - datetime.now(UTC)).total_seconds())
    return None
