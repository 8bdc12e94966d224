"""truerate forget."""

from typing import Annotated

import typer

from truerate.app.cli.shell import api_project, show


def forget(
    trace_ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Traces to forget.")
    ] = None,
    older_than: Annotated[
        int | None,
        typer.Option(metavar="DAYS", min=0, max=36_500, help="Every trace older than this."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    lose_validation: Annotated[
        bool,
        typer.Option(
            "--lose-validation", help="With --older-than: also traces that a validated judge needs."
        ),
    ] = False,
) -> None:
    """Erase traces' text, and all that was said of them. Labels, verdicts and counts stay."""
    forgotten = api_project().forget(
        trace_ids, older_than=older_than, yes=yes, lose_validation=lose_validation
    )
    show(forgotten)
