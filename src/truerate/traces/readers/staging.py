"""Keeping each row as a whole trace, in a staged file."""

from dataclasses import replace
from datetime import datetime

from truerate.traces.cut_text import is_cut
from truerate.traces.faults import MAX_TRACE_BYTES, MEGABYTE, BadRow, json_text
from truerate.traces.model import Trace
from truerate.traces.platforms.label_studio import TASK_ID
from truerate.traces.readers.chat_shapes import as_text
from truerate.traces.readers.field_names import Record, value_at
from truerate.traces.readers.intake import Gatherer, Row, id_clash
from truerate.traces.readers.layout import SCORES, Layout
from truerate.traces.readers.options import ReadOptions
from truerate.traces.readers.row_traces import Built, build_trace, has_blank_output
from truerate.traces.readers.staged_file import StagedFile
from truerate.traces.readers.trace_files import TraceFile
from truerate.traces.readers.understanding import BLANK, USER_LAST, Understanding
from truerate.values import digest


class Stager(Gatherer):
    def __init__(self, options: ReadOptions, staged: StagedFile) -> None:
        super().__init__(options)
        self.understanding = Understanding(options)
        self._staged = staged
        self._contents: dict[str, int] = {}
        self._repeats: dict[str, int] = {}
        # A task that is listed again is no repeat of its text: it is the same trace.
        self._tasks: dict[tuple[str, str], str] = {}

    def _keep(self, row: Row, trace_id: str | None, labelled: bool) -> str | None:
        file, place, record, layout = row
        if layout.has_content:
            built = self._build(file, record, layout, self._time(*row))
            return self._stage(built, file.file.source_file_at(place))
        if not layout.label and SCORES not in record:
            self.tally.no_content += 1
            self.understanding.count([BLANK])
        return trace_id

    def _time(self, file: TraceFile, place: int, row: Record, layout: Layout) -> datetime | None:
        value = value_at(row, layout.time) if layout.time else None
        if value is None:
            return None
        time = self.clock(file).read(value, place)
        if time is None and (text := as_text(value).strip()):
            if self.options.fields.time:
                raise BadRow("its time is not a date or a timestamp", excerpt=text[:80])
            self.tally.unread_times += 1
        return time

    def _build(self, file: TraceFile, row: Record, layout: Layout, time: datetime | None) -> Built:
        """A blank output is an empty answer, unless no row of the file uses that column."""
        if layout.output and file.format.free_form and value_at(row, layout.output) in (None, ""):
            whole = build_trace(row, replace(layout, output=None), time)
            if USER_LAST in whole.doubts:
                if file.output_is_unused is None:
                    file.output_is_unused = has_blank_output(file, self.options)
                if file.output_is_unused:
                    return whole
        return build_trace(row, layout, time)

    def _stage(self, built: Built, source_file: str | None) -> str | None:
        trace, has_media, doubts = built
        doubts = [(kind, self._redactor.text(name)[:40]) for kind, name in doubts]
        if not _has_content(trace):
            self.understanding.count([BLANK, *(one for one in doubts if one[0] != "trace")])
            self.tally.no_content += 1
            return trace.id or None
        self._require_id(trace.id)
        trace = self._redactor.trace(trace)
        stored = trace.to_row()
        stored["source_file"] = source_file
        size = len(stored["content"]) + len(stored["fields"])
        if size > MAX_TRACE_BYTES:
            raise BadRow(f"its trace is over the limit of {MAX_TRACE_BYTES // MEGABYTE} MB of text")
        if not trace.id:
            task = (str(trace.fields.get(TASK_ID, "")), stored["content_hash"])
            if task in self._tasks:
                self.tally.duplicates += 1
                return self._tasks[task]
            stored["trace_id"] = self._made_id(trace, stored["content_hash"])
            if TASK_ID in trace.fields:
                self._tasks[task] = stored["trace_id"]
        elif new_id := self._unless_duplicate(trace, stored["content_hash"]):
            stored["trace_id"] = new_id
        else:
            self.tally.duplicates += 1
            return trace.id
        self.understanding.count(doubts)
        self.tally.cut_in_log += is_cut(stored["content"])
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

    def _unless_duplicate(self, trace: Trace, content_hash: str) -> str | None:
        if self.options.judged_fields:
            content_hash += json_text([trace.field_value(f) for f in self.options.judged_fields])
        trace_id = trace.id
        if self._contents.get(trace_id, hash(content_hash)) != hash(content_hash):
            trace_id = self._id_when_reused(trace_id, content_hash)
        if trace_id in self._contents:
            return None
        self._contents[trace_id] = hash(content_hash)
        return trace_id

    def _id_when_reused(self, trace_id: str, content: str) -> str:
        raise id_clash(trace_id, "other content")


def _has_content(trace: Trace) -> bool:
    for message in trace.messages:
        if message.role != "system" and (message.tool_calls or message.text.strip()):
            return True
    return False
