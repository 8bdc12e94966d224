"""The command that serves the studio."""

import getpass
import sys
import webbrowser
from threading import Thread
from typing import Annotated

import typer

from truerate.app.cli.options import (
    Reviewer,
)
from truerate.app.cli.shell import answer, invocation, say


def studio(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="Without it, 8720 or any free port."),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Only print the address.")] = False,
    reviewer: Reviewer = None,
) -> None:
    """Label, tune, test and follow the rate in a browser. Only this machine can reach it."""
    from truerate.app.studio.server import Studio

    with Studio(invocation.get().project_dir, reviewer or getpass.getuser(), port) as served:
        answer([f"The studio is at {served.address}"], {"address": served.address})
        sys.stdout.flush()
        say("The address holds its key, so keep it to yourself. To stop, press Ctrl-C.")
        if not no_open:
            Thread(target=webbrowser.open, args=(served.address,), daemon=True).start()
        served.run()
