"""truerate estimate and truerate run."""

from typing import Annotated

import typer

from truerate.app.api import DEFAULT_SAMPLE_SIZE
from truerate.app.cli.results import BelowMinimum, MaxCalls, MaxCost, Yes
from truerate.app.cli.shell import JudgeArgument, api_project, show

Traces = Annotated[
    str | None,
    typer.Option(
        metavar="FILE", help="Production traces. Without it, the project's unlabelled ones."
    ),
]
SampleSize = Annotated[
    int, typer.Option("--sample", metavar="N", help="How many to judge, at most.")
]


def estimate(
    judge: JudgeArgument = None,
    traces: Traces = None,
    size: SampleSize = DEFAULT_SAMPLE_SIZE,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Judge a random sample, and give the true failure rate with its range."""
    show(
        api_project().estimate(
            judge, traces=traces, sample=size, max_cost=max_cost, max_calls=max_calls
        )
    )


def run(
    judge: JudgeArgument = None,
    traces: Traces = None,
    size: SampleSize = DEFAULT_SAMPLE_SIZE,
    yes: Yes = False,
    below_minimum: BelowMinimum = False,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Run the whole DAG on Prefect: split, tune, final test, estimate.

    It stops wherever a person must decide, and running it again carries on.
    """
    show(
        api_project().run(
            judge,
            traces=traces,
            sample=size,
            yes=yes,
            below_minimum=below_minimum,
            max_cost=max_cost,
            max_calls=max_calls,
        )
    )
