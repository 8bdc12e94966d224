"""truerate paste."""

import sys
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from truerate.app.cli.shell import JudgeArgument, answer, invocation, open_project, say
from truerate.errors import BadInput
from truerate.files import read_text
from truerate.judges import (
    JudgeVersion,
    Pasted,
    PastePrompt,
    accept_answer,
    current_version,
    next_prompt,
)
from truerate.wording import command, counted


def paste(
    judge: JudgeArgument = None,
    answer_file: Annotated[
        Path | None,
        typer.Option("--answer", metavar="FILE", help="The assistant's reply, if not on stdin."),
    ] = None,
) -> None:
    """Print the next traces as one prompt for a chat assistant, and read its answer back."""
    project = open_project()
    judge = project.judge_name(judge)
    version = current_version(project, judge)
    if not version.paste:
        raise BadInput(
            f"{judge} calls its model itself. To use a chat assistant instead, set "
            f"paste = true under [judges.{judge}] in truerate.toml."
        )
    at_terminal = sys.stdin.isatty()
    if at_terminal and sys.stdout.isatty() and not (answer_file or invocation.get().as_json):
        _converse(project.cache_dir, version)
    piped = "" if at_terminal or answer_file else _piped()
    reply = read_text(answer_file) if answer_file else piped
    pasted = _accept(project.cache_dir, version, reply) if answer_file or reply.strip() else None
    prompt = next_prompt(project.cache_dir, version)
    data = {"prompt": prompt and prompt.text, "waiting": prompt.waiting if prompt else 0}
    answer([prompt.text] if prompt else [], (asdict(pasted) if pasted else {}) | data)
    if prompt:
        again = command("paste", judge, "--answer", "FILE")
        say(f"{_instruction(prompt)} Save its whole reply, then run: {again}")
    else:
        say(f"No trace is waiting. Run the command that asked for them, or: {command('status')}")


def _converse(cache_dir: Path, version: JudgeVersion) -> None:
    while prompt := next_prompt(cache_dir, version):
        answer(["-" * 72, prompt.text, "-" * 72], {})
        say(_instruction(prompt))
        while True:
            say("Paste its whole reply here, then press Enter and Ctrl-D. Ctrl-D alone stops.")
            if not (reply := _typed()).strip():
                raise typer.Exit
            try:
                _accept(cache_dir, version, reply)
                break
            except BadInput as error:
                say(error.full_message)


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


def _accept(cache_dir: Path, version: JudgeVersion, reply: str) -> Pasted:
    pasted = accept_answer(cache_dir, version, reply)
    left_out = f" It left out {pasted.missing}, which the next prompt holds." * bool(pasted.missing)
    say(f"Kept the reply for {counted(pasted.answered, 'trace')}.{left_out}")
    return pasted


def _instruction(prompt: PastePrompt) -> str:
    return (
        f"That prompt holds {prompt.traces} of the {prompt.waiting:,} waiting. "
        "Copy it into a new chat with the assistant."
    )
