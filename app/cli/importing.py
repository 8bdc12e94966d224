"""truerate import."""

from collections.abc import Iterator
from contextlib import nullcontext
from typing import Annotated, Any

import typer

from truerate.app.cli.shell import answer, invocation, open_project
from truerate.errors import BadInput
from truerate.exchange import ImportOptions, ImportReport
from truerate.settings import DateOrder, FieldMapping
from truerate.traces import LabelOptions
from truerate.wording import command, counted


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
    from truerate.exchange import find_pmstack, import_file, project_for

    labels = None
    if label is not None or fail_values or pass_values:
        labels = LabelOptions(
            field=label or "label",
            why=why,
            reviewer=reviewer_field,
            fail_values=tuple(fail_values or ()),
            pass_values=tuple(pass_values or ()),
        )
    elif why or reviewer_field:
        raise BadInput("Name the field that holds the labels too: --label FIELD")
    options = ImportOptions(
        fields=FieldMapping(
            id=id_field,
            input=input_field,
            output=output,
            context=context,
            group=group,
            time=time,
            dates=dates,
        ),
        mode=mode,
        labels=labels,
        reviewer=reviewer,
        for_tuning=for_tuning,
        picked_by_verdict=picked_by_verdict,
        labels_only=labels_only,
        sample=sample,
        skip_bad=skip_bad,
        dry_run=dry_run,
    )
    root = invocation.get().project_dir
    with project_for(root) if find_pmstack(source) else nullcontext() as started:
        report = import_file(started or open_project(), source, options)
    answer(_described(report), report.model_dump())


def _described(report: ImportReport) -> Iterator[str]:
    added = f"{counted(report.traces, 'trace')} and {counted(report.labels, 'label')}"
    if report.labels:
        added += f" ({report.fail_labels:,} fail, {report.labels - report.fail_labels:,} pass)"
        added += f" for {', '.join(report.modes)}"
    yield f"Would import {added}. Nothing was stored." if report.dry_run else f"Imported {added}."
    files = f", {report.files:,} files" if report.files > 1 else ""
    yield f"  Format: {' and '.join(report.formats)}{files}"
    if report.fields_used:
        used = (f"{part} = {name}" for part, name in report.fields_used.items())
        yield f"  Fields: {', '.join(used)}"
    if report.known_traces or report.known_labels:
        known = f"{counted(report.known_traces, 'trace')}, {counted(report.known_labels, 'label')}"
        yield f"  Already in the project: {known}"
    if report.updated_traces:
        yield f"  With new fields, group or time: {counted(report.updated_traces, 'trace')}"
    yield (
        f"  Labels with no trace: {report.labels_with_no_trace:,}. "
        f"Duplicates: {report.duplicates:,}. Traces with no content: {report.no_content:,}."
    )
    yield from (f"  {note}" for note in report.notes)
    if report.preview is not None:
        yield from ("", "One trace, as the judge would see it:", "", report.preview)
    if not report.dry_run:
        yield f"Next: {command('status')}"
