"""Posting a message to a Slack incoming webhook, or anything that takes its format."""

import os
from html import escape

from truerate.errors import Incomplete

# The address is a secret, so it comes from the environment and never appears in a message.
WEBHOOK_VARIABLE = "TRUERATE_WEBHOOK_URL"
TIMEOUT_SECONDS = 10


def webhook_is_set() -> bool:
    return bool(os.environ.get(WEBHOOK_VARIABLE, "").strip())


def post_to_webhook(text: str) -> None:
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import Request, urlopen

    import orjson

    address = os.environ[WEBHOOK_VARIABLE].strip()
    # Slack reads <...> as a link or a mention unless &, < and > are escaped.
    body = orjson.dumps({"text": escape(text, quote=False), "mrkdwn": False})
    try:
        if not address.startswith(("https://", "http://")):
            raise ValueError
        request = Request(address, body, {"Content-Type": "application/json"})
        with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            if response.url == address:
                return
        # A redirected POST arrives as a GET, without its message.
        cause = "it redirects to another address"
    except HTTPError as error:
        cause = f"it answered {error.code}"
    except ValueError:
        cause = "it is not an http:// or https:// address"
    except (OSError, HTTPException):
        cause = "it could not be reached"
    raise Incomplete(
        f"An alert was not sent to {WEBHOOK_VARIABLE}: {cause}. The next run will try again."
    )
