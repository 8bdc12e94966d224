"""truerate serve."""

import signal
from typing import Annotated

import typer

from truerate import deployments
from truerate.app.cli.shell import answer, open_project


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
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    deployments.serve(project, port)
    answer(
        ["Stopped. The next `truerate serve` fills in the windows that it missed."],
        {"stopped": True},
    )
