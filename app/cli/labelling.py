"""truerate label."""

from typing import Annotated

import typer

from truerate.app.api import Queue, named_once
from truerate.app.api.labels import Labelling
from truerate.app.cli.label_session import ask_in_terminal
from truerate.app.cli.shell import ModeArgument, api_project, show
from truerate.app.cli.splits import ModeOption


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
    found = api_project().label(
        named_once("mode", mode, mode_option),
        queue=queue,
        reviewer=reviewer,
        for_tuning=for_tuning,
        trace=trace,
        pass_=passed,
        fail=failed,
        good_overall=good,
        why=why,
        close_call=close_call,
        resolve=resolve,
    )
    if isinstance(found, Labelling):
        with found:
            ask_in_terminal(found)
        found = found.result()
    show(found)
