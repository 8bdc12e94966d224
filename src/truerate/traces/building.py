"""From one row with the usual field names to a trace and its labels."""

from datetime import datetime
from typing import Any, NamedTuple

from truerate.errors import BadInput
from truerate.settings.importing import DateOrder
from truerate.traces import names
from truerate.traces.faults import BadRow, json_text
from truerate.traces.files.json_values import parsed_if_json
from truerate.traces.formats.base import Score
from truerate.traces.layout import SCORES, Layout, Layouts
from truerate.traces.messages import Conversation, as_text
from truerate.traces.model import Trace
from truerate.traces.names import Record, id_text, plain_name, value_at, without
from truerate.traces.opening import TraceFile
from truerate.traces.options import ReadOptions
from truerate.traces.times import AmbiguousDate, order_shown_by, read_time

_DOCUMENT_TEXTS = ("page_content", "content", "text")


class Built(NamedTuple):
    # Its id is empty when the row has none.
    trace: Trace
    media_left_out: bool


class Clock:
    """Reads one file's times, and settles day or month first from the file if it can."""

    def __init__(self, file: TraceFile, options: ReadOptions) -> None:
        self._file, self._options = file, options
        self._order = options.fields.dates

    def read(self, value: Any, place: int) -> datetime | None:
        try:
            return read_time(value, self._order)
        except AmbiguousDate:
            self._order = self._order_shown() or self._options.saved.dates
        if self._order is None:
            raise BadInput(
                f"{self._file.file.where(place)}: the date {value.strip()!r} could be day first or "
                "month first. Say which with --dates day-first or --dates month-first "
                "(in truerate.toml, `dates` under [fields])."
            )
        return read_time(value, self._order)

    def _order_shown(self) -> DateOrder | None:
        layouts = Layouts(self._options)
        again = TraceFile(self._file.file, self._file.format)
        times = (value_at(row, path) for _, row in again.rows() if (path := layouts.of(row).time))
        shown = set(map(order_shown_by, times)) - {None}
        return shown.pop() if len(shown) == 1 else None


def build_trace(row: Record, layout: Layout, time: datetime | None) -> Built:
    for path in layout.hidden:
        row = without(row, path)
    conversation = Conversation()
    if layout.has_content:
        if layout.system:
            conversation.add(value_at(row, layout.system), "system")
        if layout.conversation:
            conversation.add_turns(value_at(row, layout.conversation))
        if layout.input:
            conversation.add_question(value_at(row, layout.input))
        if layout.tool_calls:
            conversation.add_calls(value_at(row, layout.tool_calls))
        if layout.output:
            conversation.add_reply(value_at(row, layout.output))
    fields = {key: value for key in layout.rest if (value := row[key]) is not None}
    for path in layout.repeated:
        fields = without(fields, path)
    if time is None and layout.time and len(layout.time) == 1:
        # A field called `time` may be a duration.
        fields |= {key: row[key] for key in layout.time if row[key] is not None}
    trace = Trace(
        (id_text(value_at(row, layout.id)) if layout.id else None) or "",
        tuple(conversation.messages),
        _documents(value_at(row, layout.context)) if layout.context else (),
        fields,
        id_text(value_at(row, layout.group)) if layout.group else _group_in(row.get("metadata")),
        time,
    )
    return Built(trace, conversation.left_out)


def metadata_group_key(metadata: Any) -> str | None:
    if not isinstance(metadata, dict):
        return None
    return next((key for key in metadata if plain_name(str(key)) in names.GROUPS), None)


def _group_in(metadata: Any) -> str | None:
    metadata = parsed_if_json(metadata)
    key = metadata_group_key(metadata)
    return id_text(metadata[key]) if key else None


def _documents(value: Any) -> tuple[str, ...]:
    listed = parsed_if_json(value)
    texts = map(_document, listed) if isinstance(listed, list) else [_document(value)]
    return tuple(text for text in texts if text)


def _document(value: Any) -> str:
    if isinstance(value, dict):
        filled = {key: item for key, item in value.items() if item not in (None, {})}
        texts = [filled[key] for key in _DOCUMENT_TEXTS if key in filled]
        return as_text(texts[0]) if texts and len(filled) == 1 else json_text(filled)
    return as_text(value)


def scores_in(row: Record, layout: Layout, name: str) -> list[Score]:
    """A person's scores of this name in a tool's export, or else the label field."""
    reason = value_at(row, layout.why) if layout.why else None
    reviewer = value_at(row, layout.reviewer) if layout.reviewer else None
    scores = [
        score._replace(reason=reason or score.reason, reviewer=score.reviewer or reviewer)
        for score in row.get(SCORES, ())
        if plain_name(score.name) == plain_name(name)
    ]
    if not scores and layout.label:
        return [Score(name, value_at(row, layout.label), reason, reviewer)]
    return scores


def check_id(value: Any) -> None:
    if isinstance(value, float) and abs(value) >= 2**53:
        raise BadRow("its id is a number too long to have kept its digits; save ids as text")
    if isinstance(value, dict | list):
        raise BadRow("its id is a list or an object; name another field with --id")
