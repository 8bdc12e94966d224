"""What every command shares: the project it works on, and how it answers."""

import sys
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from truerate.app.api.progress import StderrWatcher, printable
from truerate.steps import Line, as_command

if TYPE_CHECKING:
    from truerate.app.api.project import Project
    from truerate.app.api.result import Result


@dataclass
class Invocation:
    # What --project gave.
    named_dir: Path | None = None
    as_json: bool = False

    @property
    def project_dir(self) -> Path:
        return self.named_dir or Path()


invocation: ContextVar[Invocation] = ContextVar("invocation")


class TerminalWatcher(StderrWatcher):
    """Shows what the API shows, in command words, and can also ask."""

    def __init__(self) -> None:
        super().__init__(as_command)

    def confirm(self, question: str) -> bool:
        return sys.stdin.isatty() and typer.confirm(question, err=True)


def api_project() -> "Project":
    from truerate.app.api.project import Project

    return Project(invocation.get().project_dir)


def show(result: "Result") -> None:
    if invocation.get().as_json:
        answer((), result.to_dict())
    else:
        answer(result.lines, {})
    if result.exit_code:
        raise typer.Exit(result.exit_code)


def answer(lines: Iterable[Line], data: Mapping[str, Any]) -> None:
    """The command's one result: `data` under --json, and otherwise `lines`."""
    if invocation.get().as_json:
        from truerate.app.api.result import as_json

        print(as_json(data).decode())
    else:
        for line in lines:
            print(printable(str(line)))


def say(text: Line) -> None:
    """Progress and questions, which stay off stdout."""
    print(printable(str(text)), file=sys.stderr, flush=True)
