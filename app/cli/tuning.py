"""truerate tune and truerate agreement."""

from typing import Annotated

import typer

from truerate.app.cli.results import MaxCalls, MaxCost
from truerate.app.cli.shell import JudgeArgument, api_project, show

RoundOption = Annotated[
    int | None, typer.Option("--round", metavar="N", help="This round, not the latest.")
]


def tune(
    judge: JudgeArgument = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print one exact request, and call nothing.")
    ] = False,
    repeat: Annotated[
        int | None,
        typer.Option(metavar="K", help="Ask K more times, and count the flips."),
    ] = None,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Run a tuning round: judge the tuning split, and give the two numbers and the next move."""
    show(
        api_project().tune(
            judge, dry_run=dry_run, repeat=repeat, max_cost=max_cost, max_calls=max_calls
        )
    )


def agreement(judge: JudgeArgument = None, number: RoundOption = None) -> None:
    """Show a round's two numbers against today's labels, and how far reviewers agree."""
    show(api_project().agreement(judge, round=number))
