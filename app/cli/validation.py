"""The commands that tune a judge and test it."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from truerate.app.api import Cause
from truerate.app.cli.options import (
    ApiBase,
    BelowMinimum,
    By,
    EveryJudge,
    JudgeArgument,
    MaxCalls,
    MaxCost,
    Reviewer,
    Where,
    Yes,
)
from truerate.app.cli.paste_session import converse, instruction, piped_reply
from truerate.app.cli.shell import TerminalWatcher, api_project, invocation, say, show
from truerate.steps import as_command, step

RoundOption = Annotated[
    int | None, typer.Option("--round", metavar="N", help="This round, not the latest.")
]


def tune(
    judge: JudgeArgument = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print one exact request, and call nothing.")
    ] = False,
    restore: Annotated[
        bool,
        typer.Option(
            "--restore",
            help="Put the judge back as it was in its final test. --dry-run shows the difference.",
        ),
    ] = False,
    repeat: Annotated[
        int | None,
        typer.Option(metavar="K", help="Ask K more times, and count the flips."),
    ] = None,
    every_judge: EveryJudge = False,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Run a tuning round: judge the tuning split, and give the two numbers and the next move."""
    show(
        api_project().tune(
            judge,
            dry_run=dry_run,
            restore=restore,
            repeat=repeat,
            every_judge=every_judge,
            max_cost=max_cost,
            max_calls=max_calls,
        )
    )


def agreement(
    judge: JudgeArgument = None, number: RoundOption = None, where: Where = None, by: By = None
) -> None:
    """Show a round's two numbers against today's labels, and how far reviewers agree."""
    show(api_project().agreement(judge, round=number, where=where, by=by))


def disagreements(
    judge: JudgeArgument = None,
    number: RoundOption = None,
    test: Annotated[bool, typer.Option("--test", help="Those of the finished final test.")] = False,
    review: Annotated[
        bool, typer.Option("--review", help="Give a cause for each, one at a time.")
    ] = False,
    trace: Annotated[
        str | None, typer.Option(metavar="ID", help="The trace for --cause or --undo.")
    ] = None,
    cause: Annotated[Cause | None, typer.Option(help="With --trace.")] = None,
    undo: Annotated[
        bool, typer.Option("--undo", help="With --trace: take back its relabels.")
    ] = False,
    reviewer: Reviewer = None,
) -> None:
    """List missed failures, flagged good traces and no verdicts, and record their causes."""
    show(
        api_project().disagreements(
            judge,
            round=number,
            test=test,
            review=review,
            trace=trace,
            cause=cause,
            undo=undo,
            reviewer=reviewer,
        )
    )


def compare(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[A] [B] [C]...",
            help="Each is JUDGE, JUDGE:ROUND or ROUND. One alone goes beside its earlier version.",
        ),
    ] = None,
    every_judge: Annotated[
        bool, typer.Option("--all", help="Every judge of the failure mode, in one table.")
    ] = False,
    model: Annotated[
        str | None, typer.Option(help="Run the judge's prompt on this model, and compare that.")
    ] = None,
    api_base: ApiBase = None,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Which judge is better? Set rounds, judges or models side by side on the same labels.

    To compare the failure rates of two sets of traces, use `difference`.
    """
    show(
        api_project().compare(
            *names or (),
            all=every_judge,
            model=model,
            api_base=api_base,
            max_cost=max_cost,
            max_calls=max_calls,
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


def examples(
    judge: JudgeArgument = None,
    repick: Annotated[
        bool, typer.Option("--repick", help="Pick again from today's labels.")
    ] = False,
    use: Annotated[
        list[str] | None,
        typer.Option(metavar="TRACE_ID", help="Use this trace of the examples split. Repeatable."),
    ] = None,
    rewrite: Annotated[
        bool,
        typer.Option(
            "--rewrite", help="Add their text to the file or remove it, as examples_in_git says."
        ),
    ] = False,
) -> None:
    """Show a prompt's examples, or pick them again, which makes a new judge version."""
    show(api_project().examples(judge, repick=repick, use=use, rewrite=rewrite))


def final(
    judge: JudgeArgument = None,
    yes: Yes = False,
    below_minimum: BelowMinimum = False,
    abandon: Annotated[
        bool, typer.Option("--abandon", help="Release an unfinished test that has shown nothing.")
    ] = False,
    every_judge: EveryJudge = False,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Run the final test. It spends the sealed test set, once."""
    show(
        api_project().final(
            judge,
            yes=yes,
            below_minimum=below_minimum,
            abandon=abandon,
            every_judge=every_judge,
            max_cost=max_cost,
            max_calls=max_calls,
        )
    )


def paste(
    judge: JudgeArgument = None,
    answer_file: Annotated[
        Path | None,
        typer.Option("--answer", metavar="FILE", help="The assistant's reply, if not on stdin."),
    ] = None,
) -> None:
    """Print the next traces as one prompt for a chat assistant, and read its answer back."""
    project = api_project()
    # Asked first, so that a judge that is not pasted is refused before stdin is awaited.
    pasting = project.paste(judge, answer=answer_file)
    if answer_file is None and not sys.stdin.isatty():
        if (reply := piped_reply()).strip():
            pasting = project.paste(judge, reply=reply)
    elif answer_file is None and sys.stdout.isatty() and not invocation.get().as_json:
        pasting = converse(project, pasting)
    show(pasting)
    if pasting.prompt:
        again = as_command(step("paste", judge=pasting.judge, answer="FILE"))
        say(f"{instruction(pasting)} Save its whole reply, then run: {again}")
    else:
        say("No trace is waiting. Run the command that asked for them, or: truerate status")
