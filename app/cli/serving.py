"""truerate serve."""

import asyncio
import os
import secrets
import signal
from pathlib import Path
from typing import Annotated

import typer
from filelock import Timeout

from truerate.app.cli.shell import answer, open_project, say
from truerate.arguments import not_with
from truerate.errors import Refused
from truerate.files import read_text
from truerate.flows.dag import prefect_home
from truerate.flows.server import Listening, prefect_server, server_is_configured
from truerate.monitors import refuse_missing_store

DEFAULT_PORT = 4200


def serve(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="Its own server's, if not 4200. 0 takes a free one."),
    ] = None,
) -> None:
    """Run the monitors on their schedules, and a tuning round after each edit, until stopped.

    It starts a Prefect server on loopback, with a password, unless one is configured.
    """
    project = open_project()
    refuse_missing_store(project)
    home, own_server = prefect_home(project), not server_is_configured()
    not_with("a Prefect server configured", not own_server, port=port)
    port = DEFAULT_PORT if port is None else port
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        held = project.store.lock("serve").acquire(blocking=False)
    except Timeout:
        raise Refused(
            "already_serving", f"`truerate serve` is already running for {project.root}."
        ) from None
    listening = Listening(port, _login(home / "login")) if own_server else None
    with held, prefect_server(home, listening):
        from truerate.flows.serving import run_until_stopped

        if own_server:
            address = os.environ["PREFECT_API_URL"].removesuffix("/api")
            say(f"Prefect's UI: {address}  (its password is the line in {home / 'login'})")
        if not project.settings.monitors:
            say("truerate.toml has no [monitors.ID] table yet, so nothing is scheduled.")
        asyncio.run(run_until_stopped(project))
    answer(
        ["Stopped. The next `truerate serve` fills in the windows that it missed."],
        {"stopped": True},
    )


def _login(path: Path) -> str:
    """It outlasts a restart, so an open browser tab stays signed in. Logs never hold it."""
    if not path.exists() or not read_text(path).strip():
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.touch(mode=0o600)
        path.write_text(f"truerate:{secrets.token_urlsafe(18)}\n", encoding="utf-8")
    return read_text(path).strip()
