"""The command that serves the studio, and invites reviewers to it."""

import sys
import webbrowser
from threading import Thread
from typing import Annotated

import typer

from truerate.app.api import not_with
from truerate.app.cli.options import Reviewer
from truerate.app.cli.shell import answer, api_project, invocation, say, show


def studio(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="Without it, 8720 or any free port."),
    ] = None,
    host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Listen here. Without it, on this machine only."),
    ] = None,
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", help="What people open, if a proxy stands in front."),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Only print the address.")] = False,
    reviewer: Reviewer = None,
    invite: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Print a personal link for labelling, and stop."),
    ] = None,
    revoke: Annotated[
        str | None, typer.Option(metavar="NAME", help="End that person's link, and stop.")
    ] = None,
) -> None:
    """Label, tune, test and follow the rate in a browser, alone or with invited reviewers."""
    not_with("--revoke", revoke, invite=invite, host=host, port=port, url=url, reviewer=reviewer)
    not_with("--invite", invite, reviewer=reviewer)
    if revoke is not None:
        show(api_project().revoke(revoke))
    elif invite is not None:
        from truerate.app.studio.address import url_for

        show(api_project().invite(invite, url=url or url_for(host, port)))
    else:
        _serve(reviewer, port, host, url, no_open)


def _serve(
    reviewer: str | None, port: int | None, host: str | None, url: str | None, no_open: bool
) -> None:
    from truerate.app.studio.server import Studio

    with Studio(invocation.get().project_dir, reviewer, port, host, url) as served:
        answer([f"The studio is at {served.address}"], {"address": served.address})
        sys.stdout.flush()
        say("The address holds its key, so keep it to yourself. To stop, press Ctrl-C.")
        for warning in served.warnings:
            say(warning)
        if not no_open:
            Thread(target=webbrowser.open, args=(served.address,), daemon=True).start()
        served.run()
