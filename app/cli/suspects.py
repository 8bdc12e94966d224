"""truerate suspects."""

from typing import Annotated

import typer

from truerate.app.api import DEFAULT_SAMPLE_SIZE
from truerate.app.cli.results import MaxCalls, MaxCost
from truerate.app.cli.shell import JudgeArgument, api_project, show


def suspects(
    judge: JudgeArgument = None,
    sample: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many to judge, at most.")
    ] = DEFAULT_SAMPLE_SIZE,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Judge the project's unlabelled traces, to find rare failures to label."""
    show(api_project().suspects(judge, sample=sample, max_cost=max_cost, max_calls=max_calls))
