"""truerate split and truerate fresh."""

from typing import Annotated, Any

import typer

from truerate.app.api import named_once
from truerate.app.api.splits import LabelCounts
from truerate.app.api.splits import named_mode as named_mode
from truerate.app.cli.shell import ModeArgument, api_project, show
from truerate.labels import Members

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


def labels_json(members: Members) -> dict[str, Any]:
    return LabelCounts.of(members).to_dict()
