"""truerate gate."""

from typing import Annotated

import typer

from truerate.app.cli.results import MaxCalls, MaxCost
from truerate.app.cli.shell import JudgeArgument, api_project, show


def gate(
    judge: JudgeArgument = None,
    traces: Annotated[str | None, typer.Option(metavar="FILE", help="Traces to judge.")] = None,
    limit: Annotated[
        str | None, typer.Option(metavar="RATE", help="The highest failure rate: 0.1 or 10%.")
    ] = None,
    at_least: Annotated[
        str | None,
        typer.Option(metavar="RATE", help="Both of the judge's ranges must start here or above."),
    ] = None,
    size: Annotated[
        int | None,
        typer.Option("--sample", metavar="N", help="With --traces: how many, if not 2,000."),
    ] = None,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """For CI: pass only if the judge is validated and current, and the rate is under a limit.

    Exit 1 is a gate that failed. 2, 3 and 4 are a broken run, and say nothing of the rate.
    """
    result = api_project().gate(
        judge,
        traces=traces,
        limit=limit,
        at_least=at_least,
        sample=size,
        max_cost=max_cost,
        max_calls=max_calls,
    )
    show(result)
    if not result.passed:
        raise typer.Exit(1)
