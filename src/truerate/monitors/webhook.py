"""Posting a message to a Slack incoming webhook, or anything that takes its format."""

import logging
import os
from html import escape

from truerate.errors import Incomplete

# The address is a secret, so it comes from the environment and never appears in a message.
WEBHOOK_VARIABLE = "TRUERATE_WEBHOOK_URL"
TIMEOUT_SECONDS = 10


def webhook_is_set() -> bool:
    return bool(os.environ.get(WEBHOOK_VARIABLE, "").strip())


def _hides_the_address(record: logging.LogRecord) -> bool:
    """httpx logs each request's whole address."""
    return not record.getMessage().startswith("HTTP Request: POST")


def post_to_webhook(text: str) -> None:
    import httpx

    # Slack reads <...> as a link or a mention unless &, < and > are escaped.
    body = {"text": escape(text, quote=False), "mrkdwn": False}
    logging.getLogger("httpx").addFilter(_hides_the_address)
    try:
        reply = httpx.post(os.environ[WEBHOOK_VARIABLE].strip(), json=body, timeout=TIMEOUT_SECONDS)
        if reply.is_success:
            return
        cause = f"it answered {reply.status_code}"
    except (httpx.UnsupportedProtocol, httpx.InvalidURL, ValueError):
        cause = "it is not an http:// or https:// address"
    except (httpx.HTTPError, OSError):
        cause = "it could not be reached"
    finally:
        logging.getLogger("httpx").removeFilter(_hides_the_address)
    raise Incomplete(
        f"An alert was not sent to {WEBHOOK_VARIABLE}: {cause}. The next run will try again."
    )
