"""truerate serve."""

import signal
from typing import Annotated

import typer

from truerate.app.cli.shell import api_project, show


def serve(
    port: Annotated[
        int | None,
        typer.Option(help="Its own server's, if not 4200. 0 takes a free one."),
    ] = None,
) -> None:
    """Run the monitors on their schedules, and a tuning round after each edit, until stopped.

    It starts a Prefect server on loopback, with a password, unless one is configured.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    show(api_project().serve(port=port))
