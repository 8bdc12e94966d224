"""truerate compare and truerate suggest."""

from typing import Annotated, Any

import typer

from truerate.app.cli.results import MaxCalls, MaxCost, agreement_json
from truerate.app.cli.shell import JudgeArgument, answer, invocation, open_project, say
from truerate.arguments import not_with, only_with
from truerate.errors import BadInput
from truerate.flows import tuning
from truerate.flows.dag import on_prefect_if_configured
from truerate.judges import Limits
from truerate.project_folder import ProjectFolder
from truerate.validation import (
    ComparedRun,
    Comparison,
    accept_draft,
    compare_rounds,
    describe_comparison,
    named_round,
    round_before,
)
from truerate.watching import watcher
from truerate.wording import command, counted

ApiBase = Annotated[str | None, typer.Option(metavar="URL", help="Where --model is served.")]


def compare(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[A] [B]",
            help="Each is JUDGE, JUDGE:ROUND or ROUND. One alone goes beside its earlier version.",
        ),
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="Run the judge's prompt on this model, and compare that.")
    ] = None,
    api_base: ApiBase = None,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Set two rounds, judges or models side by side on the same tuning traces."""
    project, names = open_project(), names or []
    only_with("--model", model, api_base=api_base, max_cost=max_cost, max_calls=max_calls)
    if model is not None:
        if len(names) > 1:
            raise BadInput("--model compares one judge with itself on that model. Name only one.")
        judge = project.judge_name(next(iter(names), None))
        limits = Limits(max_cost=max_cost, max_calls=max_calls)
        with on_prefect_if_configured(project):
            found = tuning.compare_model(str(project.root), judge, model, api_base, limits)
    else:
        found = _compare_named(project, names)
    answer(describe_comparison(found), _comparison_json(found))


def suggest(
    judge: JudgeArgument = None,
    model: Annotated[
        str | None, typer.Option(help="The model that drafts, if not the judge's own.")
    ] = None,
    api_base: ApiBase = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Write the last draft to the prompt file.")
    ] = False,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Have a model reword the prompt from its disagreements, and score the draft."""
    project = open_project()
    judge = project.judge_name(judge)
    not_with(
        "--accept", accept, model=model, api_base=api_base, max_cost=max_cost, max_calls=max_calls
    )
    only_with("--model", model, api_base=api_base)
    if accept:
        answer([_accept(project, judge)], {"judge": judge, "accepted": True})
        return
    limits = Limits(max_cost=max_cost, max_calls=max_calls)
    with on_prefect_if_configured(project):
        found = tuning.suggest(str(project.root), judge, model, api_base, limits)
    shown = found.draft.disagreements_shown
    answer(
        [
            f"A draft from {counted(shown, 'disagreement')}, scored on traces that it did not see",
            *describe_comparison(found.comparison),
            "",
            "Both leave out the errors that the draft saw, so read the change, not the level.",
            f"To accept it, run: {command('suggest', judge, '--accept')}",
        ],
        _comparison_json(found.comparison) | {"judge": judge, "disagreements_shown": shown},
    )
    if not invocation.get().as_json and watcher().confirm("Accept it now?"):
        say(_accept(project, judge))


def _accept(project: ProjectFolder, judge: str) -> str:
    return f"Wrote the draft to {accept_draft(project, judge)}. Next: {command('tune', judge)}"


def _compare_named(project: ProjectFolder, names: list[str]) -> Comparison:
    if len(names) == 3 and all(number.isdecimal() for number in names[1:]):
        names = [f"{names[0]}:{number}" for number in names[1:]]
    if len(names) > 2:
        raise BadInput(f"Name two things to compare, as in: {command('compare', 'A', 'B')}")
    first = named_round(project, next(iter(names), None))
    if len(names) < 2:
        return compare_rounds(project, round_before(project, first), first)
    return compare_rounds(project, first, named_round(project, names[1], first.judge))


def _comparison_json(found: Comparison) -> dict[str, Any]:
    def side(one: ComparedRun) -> dict[str, Any]:
        rest = {name: value for name, value in vars(one).items() if name != "agreement"}
        return rest | agreement_json(one.agreement)

    return vars(found) | {"first": side(found.first), "second": side(found.second)}
