"""Taking in rows one by one: their ids, labels and faults, whatever else is kept of them."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from truerate.errors import BadInput
from truerate.traces.cut_text import CUT_IN_LOG
from truerate.traces.faults import BadRow, Mendable
from truerate.traces.readers.field_names import Record, id_text, value_at
from truerate.traces.readers.label_reading import FoundLabel, LabelReader
from truerate.traces.readers.label_words import UnclearLabel
from truerate.traces.readers.layout import MAPPED, SCORES, Layout, Layouts
from truerate.traces.readers.options import ReadOptions
from truerate.traces.readers.row_filter import RowFilter
from truerate.traces.readers.row_traces import Clock, check_id, metadata_group_key
from truerate.traces.readers.trace_files import TraceFile
from truerate.traces.redaction import Redactor
from truerate.wording import counted

MAX_ID_LENGTH = 500
# A row with its file, its place there and its layout.
Row = tuple[TraceFile, int, Record, Layout]


@dataclass
class Tally:
    # Rows that repeat an earlier row's id and content.
    duplicates: int = 0
    no_content: int = 0
    with_media: int = 0
    cut_in_log: int = 0
    no_input: int = 0
    unread_times: int = 0
    made_ids: int = 0
    # Part of a trace -> the field that held it.
    fields_used: dict[str, str] = field(default_factory=dict)
    # The fields that held labels, reasons or reviewers.
    label_fields: dict[str, None] = field(default_factory=dict)
    # Every field that the rows have, and those that stay beside a trace's messages.
    keys: dict[str, None] = field(default_factory=dict)
    kept: dict[str, None] = field(default_factory=dict)
    # The names of people's scores in a tool's export.
    score_names: Counter[str] = field(default_factory=Counter)

    def remarks(self) -> list[str]:
        said = (
            (self.no_content, "trace", "Left out {} with no content."),
            (self.with_media, "trace", "Images, audio or files are marked as left out in {}."),
            (self.cut_in_log, "trace", "In {}, " + CUT_IN_LOG),
            (self.unread_times, "trace", "The time is no date in {}, and stays a plain field."),
            (self.no_input, "trace", "The judge will see an answer with no question in {}."),
        )
        return [text.format(counted(count, noun)) for count, noun, text in said if count]


class Gatherer(ABC):
    """Reads each row's id and labels, and reports a bad row. A subclass keeps the rest."""

    def __init__(self, options: ReadOptions) -> None:
        self.tally = Tally()
        self.layouts = Layouts(options)
        labels = options.labels
        # Fields that were asked for and that no row has had yet, by flag.
        asked = {part: getattr(options.fields, part) for part in MAPPED}
        asked["reviewer"] = labels.reviewer if labels else None
        asked["verdict"] = options.verdicts.field if options.verdicts else None
        self.unseen = {part: name for part, name in asked.items() if name}
        self.options = options
        self._redactor = Redactor(options.redact)
        self.label_readers = [LabelReader(one, self._redactor) for one in options.all_labels]
        self._clocks: dict[int, Clock] = {}
        self._last_layout: Layout | None = None
        self.filter = RowFilter(options.where, options, self.layouts) if options.where else None

    @property
    def labels(self) -> list[FoundLabel]:
        left_out = self.filter.ids_left_out if self.filter else ()
        found = (label for reader in self.label_readers for label in reader.labels())
        return [label for label in found if label.trace_id not in left_out]

    def clock(self, file: TraceFile) -> Clock:
        if id(file) not in self._clocks:
            self._clocks[id(file)] = Clock(file, self.options)
        return self._clocks[id(file)]

    def take_all(self, file: TraceFile) -> None:
        for place, row in file.rows():
            self.take_if_wanted(file, place, row)

    def take_if_wanted(self, file: TraceFile, place: int, row: Record) -> None:
        if self.filter is None or self.filter.admits(file, place, row):
            self.take(file, place, row)
        else:
            self.notice(row)

    def take(self, file: TraceFile, place: int, row: Record) -> bool:
        """False for a bad row."""
        try:
            self._take(file, place, row)
            return True
        except BadRow as fault:
            file.file.faults.bad(file.file.where(place), fault)
        except RecursionError:
            file.file.faults.bad(file.file.where(place), BadRow("it is nested too deeply"))
        except UnclearLabel as unclear:
            raise BadInput(f"{file.file.where(place)}: {unclear}.") from None
        return False

    def notice(self, row: Record) -> Layout:
        """Records which fields the row has."""
        layout = self.layouts.of(row)
        if layout is not self._last_layout:
            self._last_layout = layout
            self.tally.fields_used = dict(layout.used()) | self.tally.fields_used
            self.tally.label_fields |= dict.fromkeys(layout.label_fields())
            if not layout.group and (key := metadata_group_key(row.get("metadata"))):
                self.tally.fields_used.setdefault("group", f"metadata.{key}")
            if len(self.tally.keys) < 1000:
                self.tally.keys |= dict.fromkeys(row)
                self.tally.kept |= dict.fromkeys(layout.rest)
        for part in list(self.unseen) if self.unseen else ():
            path = getattr(layout, part)
            if path and (len(path) == 1 or value_at(row, path) is not None):
                del self.unseen[part]
        return layout

    def _take(self, file: TraceFile, place: int, row: Record) -> None:
        layout = self.notice(row)
        given_id = value_at(row, layout.id) if layout.id else None
        if type(given_id) is not str:
            check_id(given_id)
        labels = self._labels(row, layout) if self.options.labels or SCORES in row else ()
        trace_id = id_text(given_id)
        if trace_id and len(trace_id) > MAX_ID_LENGTH:
            raise BadRow(f"its id is over {MAX_ID_LENGTH} characters; name another with --id")
        trace_id = self._keep((file, place, row, layout), trace_id, any(labels))
        if any(labels):
            if trace_id is None:
                raise BadRow(
                    "it has a label but no trace and no id; name the trace's fields with --input "
                    "and --output, or the id's with --id"
                )
            for reader, found in zip(self.label_readers, labels, strict=True):
                reader.keep(trace_id, found)

    @abstractmethod
    def _keep(self, row: Row, trace_id: str | None, labelled: bool) -> str | None:
        """Keeps what is wanted of the row, and gives the id of its trace."""

    def _require_id(self, trace_id: str | None) -> None:
        if not trace_id and self.options.fields.id:
            raise BadRow(f"it has no id in {self.options.fields.id!r}")

    def _labels(self, row: Record, layout: Layout) -> list[Any]:
        """The row's labels, in a list for each failure mode."""
        if SCORES in row:
            self.tally.score_names.update(str(score.name) for score in row[SCORES])
        readers = zip(self.label_readers, layout.labels, strict=True)
        return [reader.read(row, layout, paths) for reader, paths in readers]


def id_clash(trace_id: str, other: str) -> Mendable:
    return Mendable(
        f"the id {trace_id[:80]!r} is on an earlier row with {other} (if several traces share it, "
        "name the fields that tell them apart, as in --id system,id or --id source_file,id; "
        'a command with no --id takes id = "source_file,id" under [fields] in truerate.toml)'
    )


def labels_in_force(
    found: Iterable[FoundLabel], unnamed: str = ""
) -> dict[tuple[str, str], list[FoundLabel]]:
    """Trace id and reviewer -> that reviewer's last word.

    Where nothing says which of two labels came last, the trace is a hard case: each row is a vote.
    """
    last: dict[tuple[str, str], list[FoundLabel]] = {}
    for label in sorted(found, key=lambda one: one.time or datetime.min):
        rows = last.setdefault((label.trace_id, label.reviewer or unnamed), [])
        if rows and rows[0].time != label.time:
            rows.clear()
        rows.append(label)
    return {
        key: rows if len({row.value for row in rows}) > 1 else rows[-1:]
        for key, rows in last.items()
    }
