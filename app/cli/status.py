"""truerate status."""

from typing import Annotated

import typer

from truerate.app.cli.shell import api_project, show


def status(
    judge: Annotated[str | None, typer.Argument(metavar="[JUDGE]", help="Only this one.")] = None,
) -> None:
    """Show where each judge stands, and its one next step."""
    show(api_project().status(judge))
