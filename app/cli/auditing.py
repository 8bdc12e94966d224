"""truerate audit and truerate plan."""

from typing import Annotated

import typer

from truerate.app.cli.results import MaxCalls, MaxCost
from truerate.app.cli.shell import JudgeArgument, api_project, show


def audit(
    judge: JudgeArgument = None,
    labels: Annotated[
        int | None, typer.Option(metavar="N", help="How many traces to draw. 100 if not given.")
    ] = None,
    traces: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Judge a sample of these first. Needs no final test."),
    ] = None,
    size: Annotated[
        int | None, typer.Option("--sample", metavar="N", help="With --traces: how many.")
    ] = None,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Draw traces from a judged sample for people to label, or show what their labels say.

    With neither --labels nor --traces, it shows the judge's latest audit.
    """
    show(
        api_project().audit(
            judge, labels=labels, traces=traces, sample=size, max_cost=max_cost, max_calls=max_calls
        )
    )


def plan(
    judge: JudgeArgument = None,
    points: Annotated[
        float, typer.Option("--margin", metavar="POINTS", help="The wanted plus or minus.")
    ] = 2,
    rate: Annotated[
        float | None, typer.Option(help="The failure rate that you expect, such as 0.05.")
    ] = None,
) -> None:
    """Say how many labels of which kind, and how many sampled traces, a margin takes."""
    show(api_project().plan(judge, margin=points, rate=rate))
