"""truerate examples."""

from typing import Annotated

import typer

from truerate.app.cli.shell import JudgeArgument, api_project, show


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
