"""truerate estimate and truerate run."""

from typing import Annotated

import typer

from truerate.app.cli.results import BelowMinimum, MaxCalls, MaxCost, Yes, estimate_json
from truerate.app.cli.shell import JudgeArgument, answer, api_project, open_project, show
from truerate.app.cli.status import status_json
from truerate.flows import estimation
from truerate.flows.dag import always_on_prefect
from truerate.judges import Limits
from truerate.reports import judge_status, summary
from truerate.samples import DEFAULT_SAMPLE_SIZE

Traces = Annotated[
    str | None,
    typer.Option(
        metavar="FILE", help="Production traces. Without it, the project's unlabelled ones."
    ),
]
SampleSize = Annotated[
    int, typer.Option("--sample", min=1, metavar="N", help="How many to judge, at most.")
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
    project = open_project()
    judge = project.judge_name(judge)
    limits = Limits(max_cost=max_cost, max_calls=max_calls)
    with always_on_prefect(project):
        found = estimation.validate_and_estimate(
            str(project.root), judge, traces, size, yes, below_minimum, limits
        )
    status = judge_status(project, judge)
    answer(summary(status), status_json(status) | estimate_json(found))
