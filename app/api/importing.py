"""Bringing traces and labels in."""

from collections.abc import Iterator, Mapping, Sequence

from truerate.app.api.base import ProjectBase
from truerate.app.api.data import Data
from truerate.app.api.label_options import labels_of_modes
from truerate.app.api.options import ByMode, FieldName, Values, chosen, field_names, texts
from truerate.app.api.result import Result
from truerate.arguments import named_once
from truerate.errors import BadInput
from truerate.exchange import Column as Column
from truerate.exchange import ImportOptions, ImportReport, PastImport, Withdrawn
from truerate.settings import DateOrder, FieldMapping
from truerate.steps import Line, advise, indented, step
from truerate.traces import LabelOptions
from truerate.wording import counted, listed

ByColumn = Values | Mapping[FieldName, str]

REVIEWERS_SHOWN = 8


class Imported(Result, ImportReport):
    """What an import added. After a dry run, what it would have."""

    # How many labels `withdraw` took back.
    withdrawn: int = 0


class ImportMethods(ProjectBase):
    def import_traces(
        self,
        source: Data | None = None,
        *,
        mode: str | None = None,
        label: ByMode = None,
        fail_value: ByMode = None,
        pass_value: ByMode = None,
        label_fail_below: ByMode = None,
        label_fail_above: ByMode = None,
        why: ByMode = None,
        reviewer: ByColumn = None,
        reviewer_field: FieldName | None = None,
        for_tuning: bool = False,
        picked_by_verdict: bool = False,
        labels_only: bool = False,
        id: FieldName | None = None,
        input: FieldName | None = None,
        output: FieldName | None = None,
        context: FieldName | None = None,
        group: FieldName | None = None,
        time: FieldName | None = None,
        dates: str | None = None,
        accept: str | Sequence[str] | None = None,
        reread: bool = False,
        where: str | None = None,
        sample: int | None = None,
        skip_bad: bool = False,
        withdraw: int | None = None,
        dry_run: bool = False,
    ) -> Imported:
        """Add traces and labels from a file, a table, a tool's export or a filled sheet.

        `label` is a field, or a list with one for each reviewer. For several failure modes it is a
        dict by mode, and the options that say how to read it may be too. `reviewer` is a name, or a
        dict by column. With `withdraw` and no source, it takes back the labels of that import.
        """
        from truerate.exchange import import_file, withdraw_import

        project, labels = self._open(), []
        meanings = {
            "fail_value": fail_value,
            "pass_value": pass_value,
            "label_fail_below": label_fail_below,
            "label_fail_above": label_fail_above,
        }
        if label is not None or any(map(texts, meanings.values())):
            labels = labels_of_modes(
                project.settings.modes,
                mode,
                label=label if any(texts(label)) else "label",
                why=why,
                reviewer_field=reviewer_field,
                **meanings,
            )
        elif texts(why) or reviewer_field is not None:
            raise BadInput("Name the field that holds the labels too: --label FIELD")
        fields = field_names(
            id=id, input=input, output=output, context=context, group=group, time=time
        )
        order = None if dates is None else chosen("dates", DateOrder, dates)
        accepted = [name.strip() for names in texts(accept) for name in names.split(",")]
        name, column_reviewers = _reviewers(reviewer, labels)
        options = ImportOptions(
            fields=FieldMapping.model_validate(fields | {"dates": order, "accept": accepted}),
            mode=mode,
            labels=next(iter(labels), None),
            more_labels=tuple(labels[1:]),
            reviewer=name,
            column_reviewers=column_reviewers,
            for_tuning=for_tuning,
            picked_by_verdict=picked_by_verdict,
            labels_only=labels_only,
            where=where,
            sample=sample,
            skip_bad=skip_bad,
            reread=reread,
            dry_run=dry_run,
        )
        if withdraw is not None:
            if source is not None or options != ImportOptions(dry_run=dry_run):
                raise BadInput("--withdraw takes no file, and no other option but --dry-run.")
            return _withdrawn(withdraw_import(project, withdraw, dry_run=dry_run))
        if source is None:
            raise BadInput("Name a file to import.")
        with self._source(source) as readable:
            report = import_file(project, readable, options)
        return Imported.read_from(report, withdrawn=0).described(_describe(report))

    def columns(self, source: Data) -> tuple[Column, ...]:
        """A source's columns with what they hold, to choose the options of an import from."""
        from truerate.exchange import columns_of

        with self._source(source) as readable:
            return columns_of(self._open(), readable)

    def imports(self) -> list[PastImport]:
        """The imports that stored labels, the latest first."""
        from truerate.exchange import past_imports

        return past_imports(self._open())


def _reviewers(
    given: ByColumn, labels: Sequence[LabelOptions]
) -> tuple[str | None, dict[str, str]]:
    """The name for all labels, or else one for each column that is written as COLUMN=NAME."""
    if isinstance(given, Mapping):
        return None, {str(column): str(name) for column, name in given.items()}
    name, by_column = None, {}
    for text in texts(given if given == given else None):
        column, equals, person = text.partition("=")
        if equals and column and any(column in one.field for one in labels):
            by_column[column] = person
        else:
            name = named_once("reviewer", name, text)
    return name, by_column


def _withdrawn(done: Withdrawn) -> Imported:
    return Imported(
        import_id=done.of.import_id,
        withdrawn=done.labels,
        modes=done.of.modes,
        files=0,
        dry_run=done.dry_run,
    ).described(_describe_withdrawn(done))


def _describe_withdrawn(done: Withdrawn) -> Iterator[Line]:
    did, will = ("Would withdraw", "would be") if done.dry_run else ("Withdrew", "is")
    yield (
        f"{did} {counted(done.labels, 'label')} of {listed(done.of.modes)}, from "
        f"{done.of.source or 'files with no import number'}. The traces stay in the project and "
        "in their splits, and sealed ones stay sealed."
    )
    if done.of.audited:
        yield (
            f"An audit rests on {counted(done.of.audited, 'label')} of the import, which cannot "
            "be withdrawn. To correct one, label its trace again."
        )
    for judge in done.tested_judges:
        yield (
            f"A final test of {judge} holds some of these traces. It {will} out of date while any "
            "of them has another label or none, and it stays spent."
        )
    for judge in done.with_examples:
        yield advise(
            f"The prompt of {judge} may show some of them as examples, with the old labels.",
            step("examples", judge=judge, repick=True).to("pick others"),
        )


def _describe(report: ImportReport) -> Iterator[Line]:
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
    for mode, counts in report.reviewers.items():
        if len(counts) > 1 or len(report.reviewers) > 1:
            each = [f"{name[:40]} ({count:,})" for name, count in counts.items()]
            more = f" and {len(each) - REVIEWERS_SHOWN:,} more" if each[REVIEWERS_SHOWN:] else ""
            yield f"  Reviewers of {mode}: {', '.join(each[:REVIEWERS_SHOWN])}{more}"
    if report.known_traces or report.known_labels:
        known = f"{counted(report.known_traces, 'trace')}, {counted(report.known_labels, 'label')}"
        yield f"  Already in the project: {known}"
    if report.updated_traces:
        yield f"  With new fields, group or time: {counted(report.updated_traces, 'trace')}"
    yield (
        f"  Labels with no trace: {report.labels_with_no_trace:,}. "
        f"Duplicates: {report.duplicates:,}. Traces with no content: {report.no_content:,}."
    )
    yield from indented(report.notes)
    if report.preview is not None:
        yield from ("", "One trace, as the judge would see it:", "", report.preview)
    if report.import_id:
        yield advise(
            "", step("import_traces", withdraw=report.import_id).to("take its labels back")
        )
    if not report.dry_run:
        yield advise("", step("status").to("see what is next"))
