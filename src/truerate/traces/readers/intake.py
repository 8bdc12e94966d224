"""Taking in rows one by one: their traces are staged, and the rest is counted."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from truerate.errors import BadInput
from truerate.traces.faults import MAX_TRACE_BYTES, MEGABYTE, BadRow, Mendable, json_text
from truerate.traces.model import Trace
from truerate.traces.readers.field_names import Record, id_text, value_at
from truerate.traces.readers.label_words import LabelWords, UnclearLabel, is_ticked
from truerate.traces.readers.layout import MAPPED, SCORES, Layout, Layouts
from truerate.traces.readers.messages import as_text
from truerate.traces.readers.options import ReadOptions
from truerate.traces.readers.row_traces import (
    Clock,
    build_trace,
    check_id,
    metadata_group_key,
    scores_in,
)
from truerate.traces.readers.staged_file import StagedFile
from truerate.traces.readers.times import AmbiguousDate, read_time
from truerate.traces.readers.trace_files import TraceFile
from truerate.traces.redaction import Redactor
from truerate.values import PassFail, digest
from truerate.wording import counted

MAX_ID_LENGTH = 500


class FoundLabel(NamedTuple):
    trace_id: str
    value: PassFail
    reason: str | None = None
    reviewer: str | None = None
    # When the reviewer gave it, if the file says.
    time: datetime | None = None
    close_call: bool = False


@dataclass
class Tally:
    # Rows that repeat an earlier row's id and content.
    duplicates: int = 0
    no_content: int = 0
    with_media: int = 0
    no_input: int = 0
    unread_times: int = 0
    made_ids: int = 0
    # Part of a trace -> the field that held it.
    fields_used: dict[str, str] = field(default_factory=dict)
    keys: dict[str, None] = field(default_factory=dict)
    kept: dict[str, None] = field(default_factory=dict)
    score_names: Counter[str] = field(default_factory=Counter)

    def notes(self) -> list[str]:
        said = (
            (self.no_content, "trace", "Left out {} with no content."),
            (self.with_media, "trace", "Images, audio or files are marked as left out in {}."),
            (self.unread_times, "trace", "The time is no date in {}, and stays a plain field."),
            (self.no_input, "trace", "The judge will see an answer with no question in {}."),
        )
        return [text.format(counted(count, noun)) for count, noun, text in said if count]


class Gatherer:
    def __init__(self, options: ReadOptions, staged: StagedFile) -> None:
        self.tally = Tally()
        self.labels: list[FoundLabel] = []
        self.layouts = Layouts(options)
        labels = options.labels
        self.words = LabelWords(labels.fail_values, labels.pass_values) if labels else LabelWords()
        # Fields that were asked for and that no row has had yet, by flag.
        asked = {part: getattr(options.fields, part) for part in MAPPED}
        if labels:
            asked |= {"label": labels.field, "why": labels.why, "reviewer": labels.reviewer}
        self.unseen = {part: name for part, name in asked.items() if name}
        self._options, self._staged = options, staged
        self._redactor = Redactor(options.redact)
        self._clocks: dict[int, Clock] = {}
        self._last_layout: Layout | None = None
        self._contents: dict[str, int] = {}
        self._repeats: dict[str, int] = {}

    def clock(self, file: TraceFile) -> Clock:
        if id(file) not in self._clocks:
            self._clocks[id(file)] = Clock(file, self._options)
        return self._clocks[id(file)]

    def take(self, file: TraceFile, place: int, row: Record) -> None:
        try:
            self._take(file, place, row)
        except BadRow as fault:
            file.file.faults.bad(file.file.where(place), fault)
        except RecursionError:
            file.file.faults.bad(file.file.where(place), BadRow("it is nested too deeply"))
        except UnclearLabel as unclear:
            raise BadInput(f"{file.file.where(place)}: {unclear}.") from None

    def notice(self, row: Record) -> Layout:
        """Records which fields the row has."""
        layout = self.layouts.of(row)
        if layout is not self._last_layout:
            self._last_layout = layout
            self.tally.fields_used = dict(layout.used()) | self.tally.fields_used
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
        labels = self._labels(row, layout) if self._options.labels or SCORES in row else ()
        trace_id = id_text(given_id)
        if trace_id and len(trace_id) > MAX_ID_LENGTH:
            raise BadRow(f"its id is over {MAX_ID_LENGTH} characters; name another with --id")
        if layout.has_content or self._options.keep_empty:
            trace_id = self._stage(row, layout, self._time(file, place, row, layout))
        elif not labels and not layout.label and SCORES not in row:
            self.tally.no_content += 1
        if labels:
            if trace_id is None:
                raise BadRow("it has a label but no trace and no id; name the id's field with --id")
            self.labels += (FoundLabel(trace_id, *label) for label in labels)

    def _time(self, file: TraceFile, place: int, row: Record, layout: Layout) -> datetime | None:
        value = value_at(row, layout.time) if layout.time else None
        if value is None:
            return None
        time = self.clock(file).read(value, place)
        if time is None and (text := as_text(value).strip()):
            if self._options.fields.time:
                raise BadRow("its time is not a date or a timestamp", excerpt=text[:80])
            self.tally.unread_times += 1
        return time

    def _stage(self, row: Record, layout: Layout, time: datetime | None) -> str | None:
        trace, has_media = build_trace(row, layout, time)
        if not self._options.keep_empty and not _has_content(trace):
            self.tally.no_content += 1
            return trace.id or None
        if not trace.id and self._options.fields.id:
            raise BadRow(f"it has no id in {self._options.fields.id!r}")
        trace = self._redactor.trace(trace)
        stored = trace.to_row()
        size = len(stored["content"]) + len(stored["fields"])
        if size > MAX_TRACE_BYTES:
            raise BadRow(f"its trace is over the limit of {MAX_TRACE_BYTES // MEGABYTE} MB of text")
        if not trace.id:
            stored["trace_id"] = self._made_id(trace, stored["content_hash"])
        elif self._is_duplicate(trace, stored["content_hash"]):
            self.tally.duplicates += 1
            return trace.id
        self.tally.with_media += has_media
        self.tally.no_input += len(trace.messages) == 1 and trace.messages[0].role != "user"
        self._staged.add(stored, size)
        return str(stored["trace_id"])

    def _made_id(self, trace: Trace, content_hash: str) -> str:
        """Fields play no part, so that adding a column to the file keeps every id."""
        self.tally.made_ids += 1
        base = f"t-{digest(content_hash, trace.group, trace.time)[:16]}"
        count = self._repeats[base] = self._repeats.get(base, 0) + 1
        return base if count == 1 else f"{base}-{count}"

    def _is_duplicate(self, trace: Trace, content_hash: str) -> bool:
        if self._options.judged_fields:
            content_hash += json_text([trace.field_value(f) for f in self._options.judged_fields])
        earlier = self._contents.get(trace.id)
        if earlier is None:
            self._contents[trace.id] = hash(content_hash)
        elif earlier != hash(content_hash):
            raise Mendable(
                f"the id {trace.id!r} is on an earlier row with other content (if several traces "
                "share it, name a field that tells them apart with --id)"
            )
        return earlier is not None

    def _labels(self, row: Record, layout: Layout) -> list[tuple[Any, ...]]:
        self.tally.score_names.update(str(score.name) for score in row.get(SCORES, ()))
        if self._options.labels is None:
            return []
        found = []
        close_call = is_ticked(value_at(row, layout.close_call)) if layout.close_call else False
        for score in scores_in(row, layout, self._options.labels.field):
            if not layout.label:
                self.unseen.pop("label", None)
                self.unseen.pop("why", None)  # A score brings its own comment.
            if value := self.words.read(score.value):
                reason = self._redactor.text(as_text(score.reason).strip()) or None
                time = _label_time(score.time)
                found.append((value, reason, id_text(score.reviewer), time, close_call))
        return found


def _has_content(trace: Trace) -> bool:
    for message in trace.messages:
        if message.role != "system" and (message.tool_calls or message.text.strip()):
            return True
    return False


def _label_time(value: Any) -> datetime | None:
    try:
        return read_time(value)
    except AmbiguousDate:
        return None
