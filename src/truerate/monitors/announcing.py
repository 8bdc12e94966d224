"""Sending each new alert once to each channel."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from html import escape

from truerate.errors import Incomplete
from truerate.monitors.episodes import send_alerts
from truerate.monitors.history import Alert
from truerate.monitors.tables import Channel
from truerate.project_folder import ProjectFolder
from truerate.values import digest
from truerate.watching import watcher

# The address is a secret, so it comes from the environment and never appears in a message.
WEBHOOK_VARIABLE = "TRUERATE_WEBHOOK_URL"
# Apprise addresses, with spaces between them. They are secrets too.
APPRISE_VARIABLE = "TRUERATE_APPRISE_URLS"
TIMEOUT_SECONDS = 10
Emit = Callable[[Alert], None]


def announce(project: ProjectFolder, emit: Emit | None) -> None:
    """`emit` makes a Prefect event. With no server there is none, and the event waits for one."""

    def post(alert: Alert) -> None:
        post_to_webhook(f"truerate ({project.root.name}): {alert.message}")

    def notify(number: int, address: str, alert: Alert) -> None:
        _notify(number, address, f"truerate ({project.root.name}): {alert.kind}", alert.message)

    senders: dict[str, Emit] = {Channel.PREFECT_EVENT: emit} if emit else {}
    if os.environ.get(WEBHOOK_VARIABLE, "").strip():
        senders[Channel.WEBHOOK] = post
    for number, address in enumerate(os.environ.get(APPRISE_VARIABLE, "").split(), 1):
        # Each address has its own record, so one that fails makes no other repeat itself.
        senders[f"{Channel.APPRISE} {digest(address)[:6]}"] = partial(notify, number, address)
    for channel, send in senders.items():
        try:
            send_alerts(project, channel, send)
        except Incomplete as failure:
            watcher().note(failure.advice)


def _notify(number: int, address: str, title: str, text: str) -> None:
    with _unlogged("apprise", "urllib3.connectionpool"):
        import apprise

        services = apprise.Apprise(asset=apprise.AppriseAsset(async_mode=False))
        if not services.add(address):
            cause = "Apprise does not know such an address"
        elif services.notify(text, title, apprise.NotifyType.WARNING, apprise.NotifyFormat.TEXT):
            return
        else:
            cause = "it could not be reached, or refused"
    raise Incomplete(
        f"An alert was not sent to address {number} of {APPRISE_VARIABLE}: {cause}. "
        "The next run will try again."
    )


@contextmanager
def _unlogged(*names: str) -> Iterator[None]:
    """These loggers quote addresses, and what a service answers."""

    def nothing(_: logging.LogRecord) -> bool:
        return False

    for name in names:
        logging.getLogger(name).addFilter(nothing)
    try:
        yield
    finally:
        for name in names:
            logging.getLogger(name).removeFilter(nothing)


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
