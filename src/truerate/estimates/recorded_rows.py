"""Reading labels and verdicts that another tool recorded."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from truerate.errors import BadInput
from truerate.estimates.recorded_columns import LabelColumn, VerdictColumn
from truerate.labels import name_groups
from truerate.stats import Traits
from truerate.traces import (
    BadRow,
    Faults,
    LabelOptions,
    Layout,
    Layouts,
    Mendable,
    ReadOptions,
    Record,
    TraceFile,
    UnclearLabel,
    build_trace,
    id_text,
    metadata_group_key,
    no_such_field,
    open_trace_files,
    path_to,
    scores_in,
    turn_marks,
    value_at,
)
from truerate.validation import MOST_COMPARED, traits_of
from truerate.values import PassFail


class Recorded(NamedTuple):
    """One trace, with a label from each of its reviewers."""

    verdict: PassFail | None
    # Shared with the traces of its session and with its exact duplicates.
    group: str
    labels: tuple[PassFail, ...]
    # Kept for a random part of a large file.
    traits: Traits | None


class Recording(NamedTuple):
    traces: list[Recorded]
    faults: Faults
    notes: list[str]


class _Content(NamedTuple):
    hash: str
    turns: str


@dataclass(slots=True)
class _Rows:
    """The rows of one id."""

    where: str
    verdict: PassFail | None
    session: str | None
    content: _Content | None
    # A named reviewer's repeated row is one vote. A row that names nobody is a vote of its own.
    votes: dict[tuple[object, PassFail], None] = field(default_factory=dict)
    clash: bool = False
    traits: Traits | None = None


class _Reservoir:
    """A random few of the traces, each with its row, whatever order the file is in."""

    def __init__(self) -> None:
        self.kept: list[tuple[_Rows, Record, Layout]] = []
        self._offered, self._random = 0, random.Random(0)

    def offer(self, rows: _Rows, row: Record, layout: Layout) -> None:
        self._offered += 1
        if len(self.kept) < MOST_COMPARED:
            self.kept.append((rows, row, layout))
        elif (place := int(self._random.random() * self._offered)) < MOST_COMPARED:
            self.kept[place] = (rows, row, layout)


def read_recorded(
    source: str, options: ReadOptions, verdict: LabelOptions, scratch: Path
) -> Recording:
    """Each trace once. A verdict that is blank or cannot be read is a no verdict."""
    reader = _Reader(options, verdict)
    notes: list[str] = []
    for file in open_trace_files(source, options, scratch, reader.faults):
        for place, row in _without_footer(file, notes):
            where = file.file.where(place)
            try:
                reader.take(row, where)
            except BadRow as fault:
                reader.faults.bad(where, fault)
            except UnclearLabel as unclear:
                raise BadInput(f"{where}: {unclear}.") from None
    reader.check_fields(source)
    for rows, row, layout in (*reader.labelled.kept, *reader.unlabelled.kept):
        rows.traits = _traits(row, layout)
    traces = [rows for rows in reader.by_id.values() if not rows.clash]
    return Recording(
        [
            Recorded(
                rows.verdict,
                group,
                tuple(label for _, label in rows.votes),
                rows.traits and rows.traits._replace(group=group),
            )
            for rows, group in zip(traces, _groups(traces), strict=True)
        ],
        reader.faults,
        reader.faults.notes() + reader.verdicts.notes() + notes,
    )


class _Reader:
    def __init__(self, options: ReadOptions, verdict: LabelOptions) -> None:
        assert options.labels
        self.labels, self.verdicts = LabelColumn(options.labels), VerdictColumn(verdict)
        self.faults = Faults(skip_bad=options.skip_bad)
        self.by_id: dict[object, _Rows] = {}
        self.labelled, self.unlabelled = _Reservoir(), _Reservoir()
        self._fields = options.fields
        # A verdict in a field called `prediction` is no part of the trace's text.
        saved = options.saved.model_copy(update={"label_fields": (verdict.field,)})
        self._layouts = Layouts(options.model_copy(update={"saved": saved}))
        self._keys: dict[str, None] = {}
        self._layout: Layout | None = None
        self._verdict_at: tuple[str, ...] | None = None
        self._id_at: list[tuple[str, ...]] = []

    def take(self, row: Record, where: str) -> None:
        layout = self._lay_out(row)
        said = value_at(row, self._verdict_at) if self._verdict_at else None
        verdict = self.verdicts.read_at(said, where)
        given = [
            (id_text(score.reviewer), self.labels.read(score.value))
            for score in scores_in(row, layout, self.labels.name)
        ]
        this = _Rows(where, verdict, _session(row, layout), _content(row, layout))
        key = self._id(row)
        rows = self.by_id.setdefault(key or len(self.by_id), this)
        rows.session, rows.content = rows.session or this.session, rows.content or this.content
        if rows.clash or rows.verdict != verdict or this.content not in (None, rows.content):
            other = "another verdict" if rows.verdict != verdict else "other content"
            fault = Mendable(
                f"the id {','.join(key)[:80]!r} is on an earlier row with {other} (if several "
                "traces share it, name the fields that tell them apart, as in --id system,id)"
            )
            # Nothing says that the first of them is the one to keep.
            self.faults.bad(where, fault)
            self.faults.bad(rows.where, fault)
            rows.clash = True
        for reviewer, label in given:
            if label:
                rows.votes[reviewer or len(rows.votes), label] = None
        if rows is this:
            (self.labelled if rows.votes else self.unlabelled).offer(rows, row, layout)

    def check_fields(self, source: str) -> None:
        keys = self._keys
        if not keys:
            raise BadInput(f"{source} holds no rows. Check the path, and that the export finished.")
        for column in (self.labels, self.verdicts):
            if not column.found and path_to(keys, column.name) != (column.name,):
                raise no_such_field(source, column.flag, column.name, keys)
            column.check_complete(source)
        for flag, name in (*(("id", n) for n in self._id_names()), ("group", self._fields.group)):
            if name and not path_to(keys, name):
                raise no_such_field(source, flag, name, keys)

    def _lay_out(self, row: Record) -> Layout:
        layout = self._layouts.of(row)
        if layout is not self._layout:
            self._layout, self._verdict_at = layout, path_to(row, self.verdicts.name)
            self._keys |= dict.fromkeys(row)
            paths = [layout.id] if layout.id else [path_to(row, n) for n in self._id_names()]
            self._id_at = [path for path in paths if path]
        return layout

    def _id_names(self) -> list[str]:
        name = self._fields.id
        if not name:
            return []
        return [name] if path_to(self._keys, name) else [part.strip() for part in name.split(",")]

    def _id(self, row: Record) -> tuple[str, ...]:
        """Empty for a row that lacks any part of it."""
        parts = tuple(filter(None, (id_text(value_at(row, path)) for path in self._id_at)))
        return parts if len(parts) == len(self._id_at) else ()


def _groups(traces: list[_Rows]) -> Iterable[str]:
    """A row with no text is the duplicate of no other."""
    keys = [
        (rows.content.hash, rows.session, rows.content.turns)
        if rows.content
        else (str(place), rows.session, None)
        for place, rows in enumerate(traces)
    ]
    names = name_groups(keys)
    return (names[content] for content, _, _ in keys)


def _content(row: Record, layout: Layout) -> _Content | None:
    """A question or an answer alone, such as `prompt: v2`, does not make rows duplicates."""
    if not layout.has_content:
        return None
    try:
        trace = build_trace(row, layout, None).trace
    except (BadRow, RecursionError):
        return None  # Its label and verdict still count.
    is_transcript = layout.conversation and any(" " in one.text for one in trace.messages)
    if len(trace.messages) < 2 and not is_transcript:
        return None
    return _Content(trace.content_hash, turn_marks(trace.content["messages"]))


def _traits(row: Record, layout: Layout) -> Traits | None:
    """A row with no text, as in a sheet of labels and verdicts, still has its fields."""
    try:
        return traits_of(build_trace(row, layout, None).trace, group="")
    except (BadRow, RecursionError):
        return None


def _without_footer(file: TraceFile, notes: list[str]) -> Iterator[tuple[int, Record]]:
    """A sheet's last lines of words alone, as in "500 rows exported", would be no verdicts."""
    is_sheet, held = file.file.kind in ("CSV", "xlsx"), []
    for place, row in file.rows():
        held.append((place, row))
        first, *rest = row.values() if is_sheet else [None]
        if not (isinstance(first, str) and " " in first.strip() and set(rest) == {None}):
            yield from held
            held.clear()
    if held:
        notes.append(f"Passed over a footer, from {file.file.where(held[0][0])}.")


def _session(row: Record, layout: Layout) -> str | None:
    if layout.group:
        return id_text(value_at(row, layout.group))
    key = metadata_group_key(row.get("metadata"))
    return id_text(row["metadata"][key]) if key else None
