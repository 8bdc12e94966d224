"""From one row with the usual field names to a trace and its labels."""

import re
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from truerate.errors import BadInput
from truerate.settings import DateOrder
from truerate.traces.faults import BadRow, json_text
from truerate.traces.model import Trace
from truerate.traces.readers import field_names as names
from truerate.traces.readers.chat_shapes import as_text, is_chat
from truerate.traces.readers.field_names import Record, id_text, plain_name, value_at, without
from truerate.traces.readers.files.json_values import parsed_cell, parsed_if_json
from truerate.traces.readers.layout import Layout, Layouts, Path
from truerate.traces.readers.messages import Conversation
from truerate.traces.readers.options import ReadOptions
from truerate.traces.readers.times import AmbiguousDate, order_shown_by, read_time, spreadsheet_time
from truerate.traces.readers.trace_files import TraceFile
from truerate.traces.readers.understanding import NO_ANSWER, USER_LAST, Doubt

_INLINE_MEDIA = re.compile(r"data:(image|audio|video)/[\w.+-]{1,40};base64,[\w+/=-]{100,}")
# One word, or up to three that end in a single capital or a number.
_SYSTEM_NAME = re.compile(
    r"[\w.:/@+-]{0,79}\w|(?:[\w.-]{1,40} ){1,2}(?:[A-Z]|[A-Za-z]?\d[\w.]{0,9}(?<!\.))", re.ASCII
)
# Fewer blank outputs than this may all be answers that never came.
_FEWEST_BLANK = 3
_DOCUMENT_TEXTS = ("page_content", "content", "text")


class Built(NamedTuple):
    # Its id is empty when the row has none.
    trace: Trace
    media_left_out: bool
    doubts: list[Doubt]


class Clock:
    """Reads one file's times, and settles day or month first from the file if it can."""

    def __init__(self, file: TraceFile, options: ReadOptions) -> None:
        self._file, self._options = file, options
        self._order = options.fields.dates
        # Tracing platforms write UTC, whether or not they say so.
        is_local = options.timezone not in (None, "UTC") and not file.format.steps
        self._zone = ZoneInfo(str(options.timezone)) if is_local else None

    def read(self, value: Any, place: int) -> datetime | None:
        try:
            return read_time(value, self._order, self._zone) or self._as_days(value)
        except AmbiguousDate:
            self._order = self._file.date_order or self._order_shown() or self._options.saved.dates
            self._file.date_order = self._order
        if self._order is None:
            raise BadInput(
                f"{self._file.file.where(place)}: the date {value.strip()!r} could be day first or "
                "month first. Say which with --dates day-first or --dates month-first "
                "(in truerate.toml, `dates` under [fields])."
            )
        return read_time(value, self._order, self._zone)

    def _as_days(self, value: Any) -> datetime | None:
        return read_time(spreadsheet_time(value), zone=self._zone) if self._may_count_days else None

    @cached_property
    def _may_count_days(self) -> bool:
        """Only in a spreadsheet, and not in a column that may well hold milliseconds taken."""
        if self._file.file.kind not in ("CSV", "xlsx"):
            return False
        head = self._file.again().head()
        path = Layouts(self._options).of(head[0]).time if head else None
        return bool(self._options.fields.time or (path and plain_name(path[0]) != "time"))

    def _order_shown(self) -> DateOrder | None:
        layouts = Layouts(self._options)
        again = self._file.again()
        times = (value_at(row, path) for _, row in again.rows() if (path := layouts.of(row).time))
        shown = set(map(order_shown_by, times)) - {None}
        return shown.pop() if len(shown) == 1 else None


def build_trace(row: Record, layout: Layout, time: datetime | None) -> Built:
    for path in layout.hidden:
        row = without(row, path)
    fields = {key: value for key in layout.rest if (value := row[key]) is not None}
    for path in layout.repeated:
        fields = without(fields, path)
    if time is None and layout.time and len(layout.time) == 1:
        # A field called `time` may be a duration.
        fields |= {key: row[key] for key in layout.time if row[key] is not None}
    group = group_of(row, layout)

    conversation = Conversation()
    if layout.conversation:
        turns = row[layout.conversation[0]]
        if layout.input and _is_name(layout.conversation[0], turns):
            fields[layout.conversation[0]] = turns
            if group is None and plain_name(layout.conversation[0]) in ("conversation", "chat"):
                group = id_text(turns)
        else:
            conversation.add_turns(turns)
    if layout.input:
        is_turns = plain_name(layout.input[-1]) in names.CONVERSATIONS
        add = conversation.add_turns if is_turns else conversation.add_question
        add(value_at(row, layout.input))
    steps = _part(row, layout.steps, fields) if layout.steps else None
    if is_chat(steps):
        conversation.add_turns(steps)
        steps = None
    if layout.output and layout.output_in_doubt and _is_answered(conversation):
        fields[layout.output[0]] = row[layout.output[0]]
    elif layout.output:
        conversation.add_reply(value_at(row, layout.output))
    context = _documents(_part(row, layout.context, fields)) if layout.context else ()
    if steps:
        steps = steps if isinstance(steps, list) else [steps]
        searches = [step for step in steps if isinstance(step, dict) and step.get("documents")]
        context += tuple(text for step in searches for text in _documents(step["documents"]))
        conversation.add_calls([step for step in steps if step not in searches])
    if layout.tool_calls and not any(message.tool_calls for message in conversation.messages):
        conversation.add_calls(_part(row, layout.tool_calls, fields))
    if layout.system:
        (key,) = layout.system
        if _names_a_system(key, row[key]):
            fields[key] = row[key]
        else:
            conversation.add_system(row[key])
    trace_id = (id_text(value_at(row, layout.id)) if layout.id else None) or ""
    messages, has_media = conversation.messages, conversation.left_out
    for index, message in enumerate(messages):
        if ";base64," in message.text:
            text, count = _INLINE_MEDIA.subn(r"[\1 left out]", message.text)
            messages[index], has_media = replace(message, text=text), has_media or count > 0
    trace = Trace(trace_id, tuple(messages), context, fields, group, time)
    return Built(trace, has_media, conversation.unknown + _about_the_answer(trace, layout))


def _about_the_answer(trace: Trace, layout: Layout) -> list[Doubt]:
    for message in reversed(trace.messages):
        if message.role == "assistant" and (message.text.strip() or message.tool_calls):
            return [USER_LAST] if trace.messages[-1].role == "user" else []
    # One piece of text with no output beside it is a transcript, and has its answers inside.
    return [NO_ANSWER] if layout.output or len(trace.messages) > 2 else []


def has_blank_output(file: TraceFile, options: ReadOptions) -> bool:
    """Whether the output's column is unused, as in an export that keeps all in its input."""
    layouts, rows = Layouts(options), 0
    for _, row in file.again().rows():
        if (path := layouts.of(row).output) and value_at(row, path) not in (None, ""):
            return False
        rows += 1
    return rows >= _FEWEST_BLANK


def _is_answered(conversation: Conversation) -> bool:
    return any(
        last.role == "assistant" and last.text and not last.tool_calls
        for last in conversation.messages[-1:]
    )


def _part(row: Record, path: Path, fields: Record) -> Any:
    """`steps: 3` or `context: 4096` is a count, and stays a field."""
    value = value_at(row, path)
    if isinstance(value, int | float) or (isinstance(value, str) and value.isdecimal()):
        fields[".".join(path)] = value
        return None
    return parsed_cell(value)


def _is_name(key: str, value: Any) -> bool:
    """A field called `conversation` may hold its id, and one called `turns` their number."""
    if isinstance(value, str) and plain_name(key) in names.CONVERSATIONS:
        return len(value) < 100 and not re.search(r"[\s\[{]", value) and value.isascii()
    return isinstance(value, int | float)


def _names_a_system(key: str, value: Any) -> bool:
    """Read as a prompt, the name would tell reviewers whose answer they have before them.

    >>> [_names_a_system("system", one) for one in ("gpt-4o", "Model B", "Llama 3 70B", 2)]
    [True, True, True, True]
    >>> [_names_a_system("system", one) for one in ("Be concise", "Translate.", "请简短回答")]
    [False, False, False]
    """
    is_plain = plain_name(key) == "system" and isinstance(value, str | int | float)
    return is_plain and bool(_SYSTEM_NAME.fullmatch(str(value).strip()))


def metadata_group_key(metadata: Any) -> str | None:
    if not isinstance(metadata, dict):
        return None
    return next((key for key in metadata if plain_name(str(key)) in names.GROUPS), None)


def group_of(row: Record, layout: Layout) -> str | None:
    group = id_text(value_at(row, layout.group)) if layout.group else None
    if group or "metadata" not in layout.rest:
        return group
    metadata = parsed_if_json(row["metadata"])
    key = metadata_group_key(metadata)
    return id_text(metadata[key]) if key else None


def _documents(value: Any) -> tuple[str, ...]:
    texts = map(_document, value if isinstance(value, list) else [value])
    return tuple(text for text in texts if text)


def _document(value: Any) -> str:
    if isinstance(value, dict):
        filled = {key: item for key, item in value.items() if item not in (None, {})}
        texts = [filled[key] for key in _DOCUMENT_TEXTS if key in filled]
        return as_text(texts[0]) if texts and len(filled) == 1 else json_text(filled)
    return as_text(value)


def check_id(value: Any) -> None:
    if isinstance(value, float) and abs(value) >= 2**53:
        raise BadRow("its id is a number too long to have kept its digits; save ids as text")
    if isinstance(value, dict | list):
        raise BadRow("its id is a list or an object; name another field with --id")
