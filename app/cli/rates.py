"""The commands that estimate the true failure rate, and narrow its range."""

from typing import Annotated

import typer

from truerate.app.api import DEFAULT_SAMPLE_SIZE
from truerate.app.cli.options import (
    By,
    EveryJudge,
    JudgeArgument,
    MaxCalls,
    MaxCost,
    SampleSize,
    Traces,
    Where,
)
from truerate.app.cli.shell import api_project, show

AnyMode = Annotated[
    bool, typer.Option("--any", help="The share of traces with at least one failure mode.")
]


def estimate(
    judge: JudgeArgument = None,
    traces: Traces = None,
    where: Where = None,
    by: By = None,
    any_mode: AnyMode = False,
    every_judge: EveryJudge = False,
    size: SampleSize = DEFAULT_SAMPLE_SIZE,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Judge a random sample, and give the true failure rate with its range."""
    show(
        api_project().estimate(
            judge,
            traces=traces,
            where=where,
            by=by,
            any=any_mode,
            every_judge=every_judge,
            sample=size,
            max_cost=max_cost,
            max_calls=max_calls,
        )
    )


def audit(
    judge: JudgeArgument = None,
    labels: Annotated[
        int | None,
        typer.Option(metavar="N", help="How many traces to draw. 100 if not given, or 30 a slice."),
    ] = None,
    traces: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Judge a sample of these first. Needs no final test."),
    ] = None,
    where: Where = None,
    by: By = None,
    any_mode: AnyMode = False,
    size: Annotated[
        int | None, typer.Option("--sample", metavar="N", help="With --traces: how many.")
    ] = None,
    during: Annotated[
        str | None,
        typer.Option(
            metavar="FROM..TO", help="Audit a monitor's windows that start in this period."
        ),
    ] = None,
    monitor: Annotated[
        str | None, typer.Option(metavar="ID", help="With --during, when there are several.")
    ] = None,
    estimate: Annotated[
        str | None, typer.Option(metavar="ID", help="Audit the sample behind this estimate.")
    ] = None,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Draw traces from a judged sample for people to label, or show what their labels say.

    With no --labels, --traces, --during or --estimate, it shows the judge's latest audit.
    """
    show(
        api_project().audit(
            judge,
            labels=labels,
            traces=traces,
            where=where,
            by=by,
            any=any_mode,
            sample=size,
            during=during,
            monitor=monitor,
            estimate=estimate,
            max_cost=max_cost,
            max_calls=max_calls,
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
