"""truerate split and truerate fresh."""

from typing import Annotated, Any

import typer

from truerate.app.cli.shell import ModeArgument, answer, open_project
from truerate.arguments import named_once
from truerate.labels import ClassCounts, Members, Split, assign_splits, start_fresh_test
from truerate.project_folder import ProjectFolder
from truerate.reports import describe_labels
from truerate.steps import indented

ModeOption = Annotated[str | None, typer.Option("--mode", hidden=True)]


def split(
    mode: Annotated[str | None, typer.Argument(metavar="[MODE]", help="Only this one.")] = None,
    mode_option: ModeOption = None,
) -> None:
    """Deal waiting labels into examples, tuning and test. Nothing already dealt moves."""
    project, mode = open_project(), named_once("mode", mode, mode_option)
    modes = [named_mode(project, mode)] if mode else list(project.settings.modes)
    dealt = [assign_splits(project, name) for name in modes]
    answer(
        (line for one in dealt for line in (one.mode, *indented(describe_labels(one)))),
        {"modes": {one.mode: labels_json(one) for one in dealt}},
    )


def fresh(mode: ModeArgument = None, mode_option: ModeOption = None) -> None:
    """Make the reserve the next test set. The spent test joins tuning."""
    project = open_project()
    members = start_fresh_test(project, named_mode(project, named_once("mode", mode, mode_option)))
    answer(
        [
            f"{members.mode} has a fresh, sealed test set.",
            *indented(describe_labels(members)),
            "Next: tune the judge, then run its final test. Run: truerate status",
        ],
        {"mode": members.mode, "test_set": members.test_set, **labels_json(members)},
    )


def named_mode(project: ProjectFolder, name: str | None) -> str:
    """A judge's name will do for its mode's."""
    if name is not None and name not in project.settings.modes and name in project.settings.judges:
        return project.judge(name).mode
    return project.mode_name(name)


def labels_json(members: Members) -> dict[str, Any]:
    counts = {
        str(one or "waiting"): ClassCounts.of(members.dealt_to(one)) for one in (*Split, None)
    }
    return {name: {"fail": one.failures, "pass": one.good} for name, one in counts.items()} | {
        "apart": sum(member.usable and member.apart for member in members.all),
        "conflicts": sum(member.tied for member in members.all),
        "contested": sum(member.contested for member in members.all),
        "recheck": sum(member.recheck for member in members.all),
    }
