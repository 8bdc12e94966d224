"""truerate label."""

import getpass
import sys
from typing import Annotated

import typer

from truerate.app.cli.label_session import LabelSession
from truerate.app.cli.shell import ModeArgument, answer, open_project, say
from truerate.app.cli.splits import ModeOption, labels_json, named_mode
from truerate.arguments import named_once, not_with, only_with
from truerate.errors import BadInput
from truerate.labels import NewLabel, Picked, Queue, good_overall, load_members
from truerate.project_folder import ProjectFolder
from truerate.projects import record_and_settle
from truerate.reports import describe_labels
from truerate.steps import indented
from truerate.values import PassFail
from truerate.wording import command, counted, listed


def label(
    mode: ModeArgument = None,
    mode_option: ModeOption = None,
    queue: Annotated[Queue | None, typer.Option(help="Which traces to show, if not new.")] = None,
    reviewer: Annotated[str | None, typer.Option(help="Your name, if not your login name.")] = None,
    for_tuning: Annotated[
        bool, typer.Option("--for-tuning", help="Give these labels to tuning, not to a test.")
    ] = False,
    trace: Annotated[
        str | None, typer.Option(metavar="ID", help="Label this one trace, with no questions.")
    ] = None,
    passed: Annotated[bool, typer.Option("--pass", help="With --trace.")] = False,
    failed: Annotated[bool, typer.Option("--fail", help="With --trace.")] = False,
    good: Annotated[
        bool,
        typer.Option(
            "--good-overall", help="With --trace: a pass for each mode that has no label."
        ),
    ] = False,
    why: Annotated[str | None, typer.Option(help="With --trace: your reason.")] = None,
    close_call: Annotated[bool, typer.Option("--close-call", help="With --trace.")] = False,
    resolve: Annotated[
        bool, typer.Option("--resolve", help="With --trace: overrule other reviewers' labels.")
    ] = False,
) -> None:
    """Label traces in the terminal, one at a time, with no verdict in sight."""
    only_with("--trace ID", trace, why=why, close_call=close_call, resolve=resolve)
    not_with("--trace", trace, queue=queue)
    project, mode = open_project(), named_once("mode", mode, mode_option)
    mode, queue = mode and named_mode(project, mode), queue or Queue.NEW
    reviewer = reviewer or getpass.getuser()
    if passed + failed + good != (trace is not None):
        raise BadInput("--trace ID goes with exactly one of --pass, --fail and --good-overall.")
    if trace is None:
        mode = named_mode(project, mode)
        added = LabelSession(project, mode, queue, reviewer, for_tuning, sys.stdin).run()
        _answer(project, [mode], added)
        return
    if good:
        named = mode or len(project.settings.modes) == 1
        asked = [named_mode(project, mode)] if named else []
        labels = good_overall(project, trace, reviewer, Picked.BY_HAND, asked)
        if kept := [
            name for name in project.settings.modes if name not in {x.mode for x in labels}
        ]:
            say(f"It keeps its labels for {listed(kept)}. To change one, name that failure mode.")
    else:
        one = NewLabel(
            mode=named_mode(project, mode),
            trace_id=trace,
            label=PassFail.FAIL if failed else PassFail.PASS,
            reviewer=reviewer,
            picked=Picked.BY_HAND,
        )
        labels = [one]
    details = {"reason": why, "close_call": close_call, "resolves": resolve}
    labels = [new.model_copy(update=details | {"for_tuning": for_tuning}) for new in labels]
    _answer(project, [new.mode for new in labels], len(record_and_settle(project, labels)))


def _answer(project: ProjectFolder, modes: list[str], added: int) -> None:
    lines, counts = [f"Stored {counted(added, 'label')}."], {}
    for mode in modes:
        members = load_members(project, mode)
        counts[mode] = labels_json(members)
        lines += [mode, *indented(describe_labels(members))]
        if counts[mode]["conflicts"]:
            lines.append(f"To resolve conflicts: {command('label', mode, '--queue', 'conflicts')}")
    answer(lines, {"labels": added, "modes": counts})
