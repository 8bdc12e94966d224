"""truerate final."""

from typing import Annotated

import typer

from truerate.app.cli.results import BelowMinimum, MaxCalls, MaxCost, Yes
from truerate.app.cli.shell import JudgeArgument, api_project, show


def final(
    judge: JudgeArgument = None,
    yes: Yes = False,
    below_minimum: BelowMinimum = False,
    abandon: Annotated[
        bool, typer.Option("--abandon", help="Release an unfinished test that has shown nothing.")
    ] = False,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Run the final test. It spends the sealed test set, once."""
    show(
        api_project().final(
            judge,
            yes=yes,
            below_minimum=below_minimum,
            abandon=abandon,
            max_cost=max_cost,
            max_calls=max_calls,
        )
    )
