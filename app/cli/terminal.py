"""The terminal shows what the API shows, in command words, and can also ask."""

import sys

import typer

from truerate.app.api.progress import StderrWatcher
from truerate.steps import as_command


class TerminalWatcher(StderrWatcher):
    def __init__(self) -> None:
        super().__init__(as_command)

    def confirm(self, question: str) -> bool:
        return sys.stdin.isatty() and typer.confirm(question, err=True)
