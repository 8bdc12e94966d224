"""truerate final."""

from typing import Annotated

import typer

from truerate.app.cli.results import BelowMinimum, MaxCalls, MaxCost, Yes, agreement_json
from truerate.app.cli.shell import JudgeArgument, answer, open_project
from truerate.arguments import not_with
from truerate.flows.dag import on_prefect_if_configured
from truerate.flows.validation import final_test
from truerate.judges import Limits
from truerate.reports import judge_status
from truerate.steps import indented
from truerate.validation import abandon_final_test, describe_final_test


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
    not_with(
        "--abandon",
        abandon,
        yes=yes,
        below_minimum=below_minimum,
        max_cost=max_cost,
        max_calls=max_calls,
    )
    project = open_project()
    judge = project.judge_name(judge)
    if abandon:
        claim = abandon_final_test(project, judge)
        answer(
            [f"Released. The test set of {claim.mode} is sealed and unspent."],
            {"abandoned": True, "mode": claim.mode},
        )
        return
    limits = Limits(max_cost=max_cost, max_calls=max_calls)
    with on_prefect_if_configured(project):
        test = final_test(str(project.root), judge, yes, below_minimum, limits)
    next_step = judge_status(project, judge).next_step
    answer(
        [
            f"Final test of {judge}",
            *indented(describe_final_test(test)),
            "It is recorded in truerate.lock, which belongs in git.",
            f"Next: {next_step}",
        ],
        agreement_json(test) | {"next_step": next_step},
    )
