"""What a source holds, what an import was asked to do, and what it did."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from pydantic import Field

from truerate.settings import FieldMapping
from truerate.traces import LabelOptions
from truerate.values import Frozen, PassFail

if TYPE_CHECKING:
    from truerate.traces import Staged


class ImportOptions(Frozen):
    fields: FieldMapping = Field(default_factory=FieldMapping)
    # The failure mode of the labels. It may be left out when the project has one.
    mode: str | None = None
    labels: LabelOptions | None = None
    # Those of further failure modes. Then each, and `labels` too, names its mode.
    more_labels: tuple[LabelOptions, ...] = ()
    # Who gave the labels, where the file does not say.
    reviewer: str | None = None
    # A column of labels -> who gave them.
    column_reviewers: dict[str, str] = Field(default_factory=dict)
    # The labels go to tuning, where they would otherwise wait in the reserve.
    for_tuning: bool = False
    # The traces were picked because of a judge's verdict, so they stay out of both numbers.
    picked_by_verdict: bool = False
    labels_only: bool = False
    where: str | None = None
    sample: int | None = None
    skip_bad: bool = False
    # Known traces take the file's reading, where it differs from the stored one.
    reread: bool = False
    dry_run: bool = False


class ImportReport(Frozen):
    # What was added. After a dry run, what would have been.
    traces: int = 0
    labels: int = 0
    fail_labels: int = 0
    # The number by which its labels can be withdrawn, if it stored any.
    import_id: int | None = None
    modes: tuple[str, ...] = ()
    # Mode -> reviewer -> how many of their labels the source holds, new or known.
    reviewers: dict[str, dict[str, int]] = Field(default_factory=dict)
    formats: tuple[str, ...] = ()
    files: int = 1
    fields_used: dict[str, str] = Field(default_factory=dict)
    # The project had these already.
    known_traces: int = 0
    known_labels: int = 0
    updated_traces: int = 0
    # Known traces that the file now reads differently. Only `reread` takes those readings.
    new_readings: int = 0
    # Rows that repeat an earlier row's id and content.
    duplicates: int = 0
    labels_with_no_trace: int = 0
    no_content: int = 0
    with_media: int = 0
    skipped: int = 0
    notes: tuple[str, ...] = ()
    dry_run: bool = False
    # After a dry run, one trace as the judge would see it.
    preview: str | None = None


class Value(Frozen):
    text: str
    rows: int
    # Where the word itself says.
    means: PassFail | None
    is_number: bool


class Column(Frozen):
    name: str
    example: str
    # Empty where there are too many to be labels. Of ratings on a fine scale, only the words.
    values: tuple[Value, ...]
    is_numbers: bool
    # Its name says that it holds people's labels. Pass and fail alone could be a judge's.
    named_as_labels: bool
    looks_like_labels: bool

    @property
    def may_hold_labels(self) -> bool:
        return bool(self.values) or self.is_numbers

    @property
    def needs_cut_off(self) -> bool:
        return self.is_numbers and not any(one.is_number for one in self.values)


class PastImport(Frozen):
    # 0 stands for all the files that were imported before imports had numbers.
    import_id: int
    source: str | None
    imported_at: datetime | None
    modes: tuple[str, ...]
    reviewers: tuple[str, ...]
    labels: int
    withdrawn: int
    # Labels on an audit's traces. A rate or a drift rests on them, so they are never withdrawn.
    audited: int


class Withdrawn(Frozen):
    of: PastImport
    labels: int
    # Judges with a finished final test that holds one of the traces.
    tested_judges: tuple[str, ...]
    # Judges whose prompt may show one of the traces as an example.
    with_examples: tuple[str, ...]
    dry_run: bool


def report_of(staged: "Staged", notes: Sequence[str]) -> ImportReport:
    """What reading the source showed, before anything is compared with the project."""
    return ImportReport(
        formats=staged.formats,
        files=staged.files,
        fields_used=dict(staged.fields_used),
        duplicates=staged.duplicates,
        no_content=staged.no_content,
        with_media=staged.with_media,
        skipped=staged.skipped,
        notes=(*staged.notes, *notes),
    )
