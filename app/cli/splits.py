"""truerate split and truerate fresh."""

from typing import Annotated

import typer

from truerate.app.api import named_once
from truerate.app.cli.shell import ModeArgument, api_project, show

ModeOption = Annotated[str | None, typer.Option("--mode", hidden=True)]


def split(
    mode: Annotated[str | None, typer.Argument(metavar="[MODE]", help="Only this one.")] = None,
    mode_option: ModeOption = None,
) -> None:
    """Deal waiting labels into examples, tuning and test. Nothing already dealt moves."""
    show(api_project().split(named_once("mode", mode, mode_option)))


def fresh(mode: ModeArgument = None, mode_option: ModeOption = None) -> None:
    """Make the reserve the next test set. The spent test joins tuning."""
    show(api_project().fresh(named_once("mode", mode, mode_option)))
