"""truerate compare and truerate suggest."""

from typing import Annotated

import typer

from truerate.app.cli.results import MaxCalls, MaxCost
from truerate.app.cli.shell import JudgeArgument, api_project, invocation, say, show
from truerate.app.cli.terminal import TerminalWatcher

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
    show(
        api_project().compare(
            *names or (), model=model, api_base=api_base, max_cost=max_cost, max_calls=max_calls
        )
    )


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
    project = api_project()
    show(
        project.suggest(
            judge,
            model=model,
            api_base=api_base,
            accept=accept,
            max_cost=max_cost,
            max_calls=max_calls,
        )
    )
    if not (accept or invocation.get().as_json) and TerminalWatcher().confirm("Accept it now?"):
        for line in project.suggest(judge, accept=True).lines:
            say(line)
