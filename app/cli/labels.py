"""The commands that bring in traces and labels, and split them."""

from pathlib import Path
from typing import Annotated, Any

import typer

from truerate.app.api import (
    DEFAULT_SAMPLE_SIZE,
    DateOrder,
    Queue,
    named_once,
    project_to_import_into,
)
from truerate.app.api.labels import Labelling
from truerate.app.cli.label_session import ask_in_terminal
from truerate.app.cli.options import JudgeArgument, MaxCalls, MaxCost, Reviewer, Where
from truerate.app.cli.shell import api_project, invocation, show

ModeArgument = Annotated[
    str | None, typer.Argument(metavar="[MODE]", help="Needed when the project has several.")
]
ModeOption = Annotated[str | None, typer.Option("--mode", hidden=True)]


def _field(flag: str, text: str) -> Any:
    return typer.Option(flag, metavar="FIELD", help=text, rich_help_panel="Fields (a.b.c works)")


def _about_labels(flag: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel="Labels")


def import_(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE]",
            help="A file, folder, quoted glob, or an address such as s3://... or phoenix://PROJECT.",
        ),
    ] = None,
    mode: Annotated[str | None, _about_labels("--mode", "Their failure mode.", "ID")] = None,
    label: Annotated[
        list[str] | None,
        _about_labels(
            "--label",
            "The field, or score, that holds them. A,B for a column for each reviewer. Repeat it "
            "as MODE=FIELD for several failure modes.",
            "FIELD",
        ),
    ] = None,
    fail_values: Annotated[
        list[str] | None, _about_labels("--fail-value", "A value that means fail.", "V")
    ] = None,
    pass_values: Annotated[
        list[str] | None, _about_labels("--pass-value", "A value that means pass.", "V")
    ] = None,
    label_fail_below: Annotated[
        list[str] | None, _about_labels("--label-fail-below", "A rating under X means fail.", "X")
    ] = None,
    label_fail_above: Annotated[
        list[str] | None, _about_labels("--label-fail-above", "A rating over X means fail.", "X")
    ] = None,
    why: Annotated[
        list[str] | None, _about_labels("--why", "The reviewer's reason.", "FIELD")
    ] = None,
    reviewer: Annotated[
        list[str] | None,
        _about_labels("--reviewer", "Who gave them. Repeat it as COLUMN=NAME for several.", "NAME"),
    ] = None,
    reviewer_field: Annotated[
        str | None, _about_labels("--reviewer-field", "Who gave each one.", "FIELD")
    ] = None,
    for_tuning: Annotated[
        bool, _about_labels("--for-tuning", "Give them to tuning, not to a test.")
    ] = False,
    picked_by_verdict: Annotated[
        bool,
        _about_labels("--picked-by-verdict", "A judge's verdict chose these traces, or was seen."),
    ] = False,
    labels_only: Annotated[
        bool, _about_labels("--labels-only", "Pass over the trace text beside them.")
    ] = False,
    withdraw: Annotated[
        int | None, _about_labels("--withdraw", "Take back the labels of import number N.", "N")
    ] = None,
    id_field: Annotated[str | None, _field("--id", "The trace's id.")] = None,
    input_field: Annotated[str | None, _field("--input", "The question or the messages.")] = None,
    output: Annotated[str | None, _field("--output", "The product's answer.")] = None,
    context: Annotated[str | None, _field("--context", "Retrieved documents.")] = None,
    group: Annotated[str | None, _field("--group", "What must stay in one split.")] = None,
    time: Annotated[str | None, _field("--time", "When it happened.")] = None,
    dates: Annotated[DateOrder | None, typer.Option(help="How to read 01/02/2026.")] = None,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="An unknown role, part or wrapper to keep as text."),
    ] = None,
    reread: Annotated[
        bool, typer.Option("--reread", help="Take a better reading of known traces.")
    ] = False,
    where: Where = None,
    sample: Annotated[int | None, typer.Option(metavar="N", help="Take a random N.")] = None,
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Count broken rows and go on.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be read, and store nothing.")
    ] = False,
) -> None:
    """Add traces and labels from a file, a tool's export, a filled sheet or a pmstack project."""
    with project_to_import_into(invocation.get().project_dir, source) as project:
        imported = project.import_traces(
            source,
            mode=mode,
            label=label,
            fail_value=fail_values,
            pass_value=pass_values,
            label_fail_below=label_fail_below,
            label_fail_above=label_fail_above,
            why=why,
            reviewer=reviewer,
            reviewer_field=reviewer_field,
            for_tuning=for_tuning,
            picked_by_verdict=picked_by_verdict,
            labels_only=labels_only,
            id=id_field,
            input=input_field,
            output=output,
            context=context,
            group=group,
            time=time,
            dates=dates,
            accept=accept,
            reread=reread,
            where=where,
            withdraw=withdraw,
            sample=sample,
            skip_bad=skip_bad,
            dry_run=dry_run,
        )
    show(imported)


def label(
    mode: ModeArgument = None,
    mode_option: ModeOption = None,
    queue: Annotated[Queue | None, typer.Option(help="Which traces to show, if not new.")] = None,
    reviewer: Reviewer = None,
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


def suspects(
    judge: JudgeArgument = None,
    where: Where = None,
    sample: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many to judge, at most.")
    ] = DEFAULT_SAMPLE_SIZE,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Judge the project's unlabelled traces, to find rare failures to label."""
    show(
        api_project().suspects(
            judge, where=where, sample=sample, max_cost=max_cost, max_calls=max_calls
        )
    )


def sheet(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="A new .xlsx or .csv file.")],
    reviewer: Annotated[str, typer.Option(metavar="NAME", help="Who will label it.")],
    mode: Annotated[
        str | None, typer.Option(metavar="ID", help="Needed when the project has several.")
    ] = None,
    queue: Annotated[Queue, typer.Option(help="Which traces it holds.")] = Queue.NEW,
    size: Annotated[int, typer.Option(metavar="N", help="At most this many traces.")] = 50,
    for_tuning: Annotated[
        bool, typer.Option("--for-tuning", help="Give its labels to tuning, not to a test.")
    ] = False,
    overlap: Annotated[
        bool, typer.Option("--overlap", help="Include traces that are on another's sheet.")
    ] = False,
) -> None:
    """Write traces to a spreadsheet for a reviewer to label. `import` reads it back."""
    written = api_project().sheet(
        path,
        reviewer=reviewer,
        mode=mode,
        queue=queue,
        size=size,
        for_tuning=for_tuning,
        overlap=overlap,
    )
    show(written)


def split(
    mode: Annotated[str | None, typer.Argument(metavar="[MODE]", help="Only this one.")] = None,
    mode_option: ModeOption = None,
) -> None:
    """Deal waiting labels into examples, tuning and test. Nothing already dealt moves."""
    show(api_project().split(named_once("mode", mode, mode_option)))


def fresh(mode: ModeArgument = None, mode_option: ModeOption = None) -> None:
    """Make the reserve the next test set. The spent test joins tuning."""
    show(api_project().fresh(named_once("mode", mode, mode_option)))
