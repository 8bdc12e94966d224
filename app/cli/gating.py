"""truerate gate."""

from typing import Annotated, Any

import typer

from truerate.app.cli.results import MaxCalls, MaxCost, agreement_json, estimate_json
from truerate.app.cli.shell import JudgeArgument, answer, open_project
from truerate.arguments import only_with
from truerate.errors import BadInput
from truerate.estimates import (
    Gate,
    GateOutcome,
    describe_estimate,
    gate_judge,
    gate_rate,
    parse_limit,
)
from truerate.flows import estimation
from truerate.flows.dag import on_prefect_if_configured
from truerate.judges import Limits
from truerate.samples import DEFAULT_SAMPLE_SIZE
from truerate.steps import indented
from truerate.validation import State, describe_final_test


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
        typer.Option("--sample", min=1, metavar="N", help="With --traces: how many, if not 2,000."),
    ] = None,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """For CI: pass only if the judge is validated and current, and the rate is under a limit.

    Exit 1 is a gate that failed. 2, 3 and 4 are a broken run, and say nothing of the rate.
    """
    if (traces is None) != (limit is None) or traces == "":
        raise BadInput(
            "Give both --traces FILE and --limit RATE, or neither to check the judge alone."
        )
    only_with("--traces FILE", traces, sample=size, max_cost=max_cost, max_calls=max_calls)
    size = size or DEFAULT_SAMPLE_SIZE
    highest = None if limit is None else parse_limit(limit)
    project = open_project()
    judge = project.judge_name(judge)
    result = gate_judge(project, judge, None if at_least is None else parse_limit(at_least))
    if result.outcome == GateOutcome.PASSED and highest is not None:
        limits = Limits(max_cost=max_cost, max_calls=max_calls)
        with on_prefect_if_configured(project):
            found = estimation.estimate(str(project.root), judge, traces, size, limits)
        result = gate_rate(result.validation, found, highest)
    _answer(judge, result, highest)
    if result.outcome != GateOutcome.PASSED:
        raise typer.Exit(1)


def _answer(judge: str, result: Gate, limit: float | None) -> None:
    passed, test = result.outcome == GateOutcome.PASSED, result.validation.final_test
    lines = [f"{'Passed' if passed else 'Failed'}. {result.message}"]
    data: dict[str, Any] = {}
    if test and result.validation.state != State.OUT_OF_DATE:
        lines += indented(describe_final_test(test))
        data["final_test"] = agreement_json(test)
    if result.estimate:
        lines += map(str, indented(describe_estimate(result.estimate)))
        data |= estimate_json(result.estimate)
    data |= {"judge": judge, "passed": passed, "outcome": result.outcome, "limit": limit}
    answer(lines, data | {"state": result.validation.state, "message": str(result.message)})
