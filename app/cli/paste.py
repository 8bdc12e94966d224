"""truerate paste."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from truerate.app.api import Project
from truerate.app.api.prompts import Pasting
from truerate.app.cli.shell import JudgeArgument, answer, api_project, invocation, say, show
from truerate.errors import BadInput
from truerate.steps import as_command, step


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
        if (reply := _piped()).strip():
            pasting = project.paste(judge, reply=reply)
    elif answer_file is None and sys.stdout.isatty() and not invocation.get().as_json:
        pasting = _converse(project, pasting)
    show(pasting)
    if pasting.prompt:
        again = as_command(step("paste", judge=pasting.judge, answer="FILE"))
        say(f"{_instruction(pasting)} Save its whole reply, then run: {again}")
    else:
        say("No trace is waiting. Run the command that asked for them, or: truerate status")


def _converse(project: Project, pasting: Pasting) -> Pasting:
    while pasting.prompt:
        answer(["-" * 72, pasting.prompt, "-" * 72], {})
        say(_instruction(pasting))
        while True:
            say("Paste its whole reply here, then press Enter and Ctrl-D. Ctrl-D alone stops.")
            if not (reply := _typed()).strip():
                raise typer.Exit
            try:
                pasting = project.paste(pasting.judge, reply=reply)
                break
            except BadInput as error:
                say(error.full_message)
    return pasting


def _piped() -> str:
    try:
        return sys.stdin.read()
    except UnicodeDecodeError:
        raise BadInput("The reply on stdin is not UTF-8 text, so nothing was stored.") from None


def _typed() -> str:
    # Without readline, a terminal silently cuts a pasted line at a few thousand characters.
    with suppress(ImportError):
        import readline

        readline.parse_and_bind("set disable-completion on")
    lines = []
    with suppress(EOFError):
        while True:
            lines.append(input())
    return "\n".join(lines)


def _instruction(pasting: Pasting) -> str:
    return (
        f"That prompt holds {pasting.traces} of the {pasting.waiting:,} waiting. "
        "Copy it into a new chat with the assistant."
    )
