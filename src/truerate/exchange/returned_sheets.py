"""Reading a reviewer's sheet back, however their spreadsheet saved it."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import count, islice, takewhile
from pathlib import Path

from truerate.arguments import not_with
from truerate.errors import BadInput
from truerate.exchange.import_report import ImportOptions, ImportReport
from truerate.exchange.merging import plan_merge
from truerate.exchange.sheet_files import unguarded
from truerate.exchange.sheets import REF_PREFIX, label_column
from truerate.exchange.storing import store_import
from truerate.labels import SHEET_ROWS, NewLabel, Queued, SheetRow, definition_hash
from truerate.project_folder import ProjectFolder
from truerate.traces import (
    BadRow,
    Faults,
    LabelWords,
    Record,
    Redactor,
    RowFile,
    StagedFile,
    UnclearLabel,
    as_text,
    is_read_once,
    is_ticked,
    open_source,
    plain_name,
)
from truerate.values import PassFail
from truerate.wording import counted

_SHEET_COLUMNS = frozenset(("label", "why", "closecall", "reviewer", "ref"))


def sheets_in(source: str, options: ImportOptions, scratch: Path) -> list[RowFile]:
    """The source's files, if they are sheets that `write_sheet` made."""
    if is_read_once(source):
        return []
    files = open_source(source, scratch, Faults(skip_bad=options.skip_bad), _SHEET_COLUMNS)
    sheets = list(filter(_is_sheet, files))
    if other := next((file for file in files if sheets and file not in sheets), None):
        raise BadInput(
            f"{sheets[0].name} is a reviewer's sheet and {other.name} is not. Import them one "
            "after the other."
        )
    return sheets


def _is_sheet(file: RowFile) -> bool:
    return file.kind in ("CSV", "xlsx", "table") and any(
        _ref(row).startswith(REF_PREFIX) for _, row in islice(_named_rows(file), 10)
    )


def import_sheets(
    project: ProjectFolder, files: Sequence[RowFile], options: ImportOptions, scratch: Path
) -> ImportReport:
    not_with(
        "a reviewer's sheet",
        True,
        sample=options.sample,
        where=options.where,
        reviewer=tuple(options.column_reviewers),
        labels_only=options.labels_only,
        label=options.more_labels,
        **options.fields.model_dump(),
    )
    reader = _Reader(project, options)
    for file in files:
        for place, row in _named_rows(file):
            try:
                reader.take(row)
            except BadRow as fault:
                file.faults.bad(file.where(place), fault)
            except UnclearLabel as unclear:
                raise BadInput(f"{file.where(place)}: {unclear}.") from None
        reader.words.check_complete(file.name)
    notes = files[0].faults.notes()
    if reader.blank:
        notes.append(f"{counted(reader.blank, 'row')} had no label, and can come in later.")
    report = ImportReport(
        formats=tuple(dict.fromkeys(f"truerate sheet ({file.kind})" for file in files)),
        files=len(files),
        duplicates=reader.duplicates,
        skipped=files[0].faults.skipped,
        notes=(*notes, *reader.notes),
    )
    no_traces = StagedFile(scratch)
    no_traces.close()
    with project.store.lock():
        merge = plan_merge(project, files[0].name, no_traces.path, scratch)
        labels = _not_yet_given(project, list(reader.labels.values()))
        report = store_import(project, merge, labels, report, options)
    known = report.known_labels + len(reader.labels) - len(labels)
    return report.model_copy(update={"known_labels": known})


class _Reader:
    def __init__(self, project: ProjectFolder, options: ImportOptions) -> None:
        self._project, self._options = project, options
        self._sent = {row.ref: row for row in project.store.find(SHEET_ROWS)}
        self._redactor = Redactor(project.settings.project.redact)
        asked = options.labels
        self._label = plain_name(asked.field if asked else "label")
        self._why = plain_name((asked and asked.why) or "why")
        self._reviewer = plain_name((asked and asked.reviewer) or "reviewer")
        self.words = LabelWords.of(asked) if asked else LabelWords()
        self.labels: dict[tuple[str, str], tuple[SheetRow, NewLabel]] = {}
        self.notes: dict[str, None] = {}
        self.blank = self.duplicates = 0

    def take(self, row: Record) -> None:
        asked = self._asked(row)
        if any(column not in row for column in asked):
            raise UnclearLabel("the sheet has no `label` column. Name the one with --label FIELD")
        values = {ref: self.words.read(row[column]) for column, ref in asked.items()}
        self.blank += bool(_ref(row)) and None in values.values()
        for ref, value in values.items():
            if value is not None:
                self._take_label(row, self._sent_row(ref), value)

    def _asked(self, row: Record) -> dict[str, str]:
        """Each label's column and `ref`. A sheet for several failure modes has one for each."""
        refs = (f"{_ref(row)}-{number}" for number in count(1))
        several = {
            plain_name(label_column(number, self._sent[ref].mode)): ref
            for number, ref in enumerate(takewhile(self._sent.__contains__, refs), 1)
        }
        return several or {self._label: _ref(row)}

    def _take_label(self, row: Record, sent: SheetRow, value: PassFail) -> None:
        reviewer = self._options.reviewer or _text(row, self._reviewer) or sent.reviewer
        label = Queued(sent.trace_id, sent.picked, sent.audit_id).labelled(
            sent.mode,
            value,
            reviewer,
            self._redactor.text(_text(row, self._why)),
            is_ticked(row.get("closecall")),
        )
        if earlier := self.labels.get((sent.ref, reviewer)):
            if earlier[1].label != value:
                raise UnclearLabel(
                    f"an earlier row gives the trace {sent.trace_id!r} the other label. Keep one"
                )
            self.duplicates += 1
        details = {
            "for_tuning": sent.for_tuning or self._options.for_tuning,
            "verdict_seen": self._options.picked_by_verdict,
        }
        self.labels[sent.ref, reviewer] = (sent, label.model_copy(update=details))

    def _sent_row(self, ref: str) -> SheetRow:
        sent = self._sent.get(ref)
        if sent is None:
            raise BadRow(
                "its `ref` is not one that this project wrote, so its trace is not known "
                "(import a sheet into the project that it came from)"
            )
        if self._options.mode not in (None, sent.mode):
            raise UnclearLabel(f"the sheet is for {sent.mode}. Leave out --mode")
        if sent.definition_hash != definition_hash(self._project, sent.mode):
            self.notes[f"The definition of {sent.mode} has changed since the sheet went out."] = (
                None
            )
        return sent


def _not_yet_given(
    project: ProjectFolder, found: Sequence[tuple[SheetRow, NewLabel]]
) -> list[NewLabel]:
    """Leaves repeats to `record_labels`, except for labels that settle a conflict or a re-check.

    There a reviewer's earlier word, given again, is news. It is a repeat only if they have given
    it since the sheet went out.
    """
    rows = project.store.tuples(
        "SELECT mode, trace_id, reviewer, label, max(labelled_at) FROM {labels} "
        "WHERE resolves AND NOT withdrawn GROUP BY ALL"
    )
    given_at = {row[:4]: row[4] for row in rows}
    return [
        new.model_copy(update={"from_file": not new.resolves})
        for sent, new in found
        if not new.resolves
        or given_at.get((new.mode, new.trace_id, new.reviewer, new.label), datetime.min)
        < sent.written_at
    ]


def _named_rows(file: RowFile) -> Iterator[tuple[int, Record]]:
    for place, row in file.rows():
        yield place, {plain_name(key): value for key, value in row.items()}


def _ref(row: Record) -> str:
    ref = row.get("ref")
    return ref.strip().lower() if isinstance(ref, str) else ""


def _text(row: Record, name: str) -> str:
    return unguarded(as_text(row.get(name)).strip())
