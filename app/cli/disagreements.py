"""truerate disagreements."""

from typing import Annotated

import typer

from truerate.app.api import Cause
from truerate.app.cli.shell import JudgeArgument, api_project, show
from truerate.app.cli.tuning import RoundOption


def disagreements(
    judge: JudgeArgument = None,
    number: RoundOption = None,
    test: Annotated[bool, typer.Option("--test", help="Those of the finished final test.")] = False,
    review: Annotated[
        bool, typer.Option("--review", help="Give a cause for each, one at a time.")
    ] = False,
    trace: Annotated[
        str | None, typer.Option(metavar="ID", help="With --cause: record this one's cause.")
    ] = None,
    cause: Annotated[Cause | None, typer.Option(help="With --trace.")] = None,
    reviewer: Annotated[str | None, typer.Option(help="Your name, if not your login name.")] = None,
) -> None:
    """List missed failures, flagged good traces and no verdicts, and record their causes."""
    show(
        api_project().disagreements(
            judge,
            round=number,
            test=test,
            review=review,
            trace=trace,
            cause=cause,
            reviewer=reviewer,
        )
    )
