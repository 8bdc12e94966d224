"""Sending each new alert once to each channel."""

from collections.abc import Callable

from truerate.errors import Incomplete
from truerate.monitors.episodes import send_alerts
from truerate.monitors.history import Alert
from truerate.monitors.tables import Channel
from truerate.monitors.webhook import post_to_webhook, webhook_is_set
from truerate.project_folder import ProjectFolder
from truerate.watching import watcher

Emit = Callable[[Alert], None]


def announce(project: ProjectFolder, emit: Emit | None) -> None:
    """`emit` makes a Prefect event. With no server there is none, and the event waits for one."""

    def post(alert: Alert) -> None:
        post_to_webhook(f"truerate ({project.root.name}): {alert.message}")

    if emit is not None:
        send_alerts(project, Channel.PREFECT_EVENT, emit)
    if webhook_is_set():
        try:
            send_alerts(project, Channel.WEBHOOK, post)
        except Incomplete as failure:
            watcher().note(failure.advice)
