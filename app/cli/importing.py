"""truerate import."""

from typing import Annotated, Any

import typer

from truerate.app.api import DateOrder, project_to_import_into
from truerate.app.cli.shell import invocation, show


def _field(flag: str, text: str) -> Any:
    return typer.Option(flag, metavar="FIELD", help=text, rich_help_panel="Fields (a.b.c works)")


def _about_labels(flag: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel="Labels")


def import_(
    source: Annotated[
        str, typer.Argument(metavar="FILE", help="A file, folder, quoted glob or s3:// address.")
    ],
    mode: Annotated[str | None, _about_labels("--mode", "Their failure mode.", "ID")] = None,
    label: Annotated[
        str | None, _about_labels("--label", "The field, or score, that holds them.", "FIELD")
    ] = None,
    fail_values: Annotated[
        list[str] | None, _about_labels("--fail-value", "A value that means fail.", "V")
    ] = None,
    pass_values: Annotated[
        list[str] | None, _about_labels("--pass-value", "A value that means pass.", "V")
    ] = None,
    why: Annotated[str | None, _about_labels("--why", "The reviewer's reason.", "FIELD")] = None,
    reviewer: Annotated[str | None, _about_labels("--reviewer", "Who gave them.", "NAME")] = None,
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
    id_field: Annotated[str | None, _field("--id", "The trace's id.")] = None,
    input_field: Annotated[str | None, _field("--input", "The question or the messages.")] = None,
    output: Annotated[str | None, _field("--output", "The product's answer.")] = None,
    context: Annotated[str | None, _field("--context", "Retrieved documents.")] = None,
    group: Annotated[str | None, _field("--group", "What must stay in one split.")] = None,
    time: Annotated[str | None, _field("--time", "When it happened.")] = None,
    dates: Annotated[DateOrder | None, typer.Option(help="How to read 01/02/2026.")] = None,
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
            sample=sample,
            skip_bad=skip_bad,
            dry_run=dry_run,
        )
    show(imported)
