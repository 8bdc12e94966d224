"""The copy-and-paste loop of truerate paste."""

import sys
from contextlib import suppress

import typer

from truerate.app.api import (
    Project,
)
from truerate.app.api.prompts import Pasting
from truerate.app.cli.shell import answer, say
from truerate.errors import BadInput


def converse(project: Project, pasting: Pasting) -> Pasting:
    while pasting.prompt:
        answer(["-" * 72, pasting.prompt, "-" * 72], {})
        say(instruction(pasting))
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


def piped_reply() -> str:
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


def instruction(pasting: Pasting) -> str:
    return (
        f"That prompt holds {pasting.traces} of the {pasting.waiting:,} waiting. "
        "Copy it into a new chat with the assistant."
    )
