"""truerate examples."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import typer

from truerate.app.cli.shell import JudgeArgument, answer, open_project
from truerate.arguments import not_with
from truerate.judges import Example, repick_examples, rewrite_examples, shown_examples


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
    not_with("--use", use, repick=repick)
    project = open_project()
    judge = project.judge_name(judge)
    if repick or use:
        repick_examples(project, judge, use or ())
    if rewrite:
        rewrite_examples(project, judge)
    chosen = shown_examples(project, judge)
    answer(_describe(chosen), {"judge": judge, "examples": chosen})


def _describe(chosen: Sequence[Example]) -> Iterator[str]:
    if not chosen:
        yield "No examples. A prompt with {{examples}} gets them at its first tuning round."
    for example in chosen:
        close = ", a close call" if example.close_call else ""
        yield f"{example.trace_id}: {example.label}{close}. {example.reason or ''}".rstrip()
        yield from (example.text, "")
