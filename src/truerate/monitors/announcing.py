"""Sending each new alert once to each channel."""

import logging
import os
from collections.abc import Callable
from html import escape

from truerate.errors import Incomplete
from truerate.monitors.episodes import send_alerts
from truerate.monitors.history import Alert
from truerate.monitors.tables import Channel
from truerate.project_folder import ProjectFolder
from truerate.watching import watcher

# The address is a secret, so it comes from the environment and never appears in a message.
WEBHOOK_VARIABLE = "TRUERATE_WEBHOOK_URL"
TIMEOUT_SECONDS = 10
Emit = Callable[[Alert], None]


def announce(project: ProjectFolder, emit: Emit | None) -> None:
    """`emit` makes a Prefect event. With no server there is none, and the event waits for one."""

    def post(alert: Alert) -> None:
        post_to_webhook(f"truerate ({project.root.name}): {alert.message}")

    if emit is not None:
        send_alerts(project, Channel.PREFECT_EVENT, emit)
    if os.environ.get(WEBHOOK_VARIABLE, "").strip():
        try:
            send_alerts(project, Channel.WEBHOOK, post)
        except Incomplete as failure:
            watcher().note(failure.advice)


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
