"""Whether a source has the fields that reading it needs."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

from truerate.errors import BadInput
from truerate.traces.faults import BadRow
from truerate.traces.readers.chat_shapes import ROLES, are_choices, is_chat, speaker_of
from truerate.traces.readers.field_names import Record, path_to, plain_name
from truerate.traces.readers.files.json_values import parsed_cell
from truerate.traces.readers.intake import Gatherer
from truerate.traces.readers.layout import Layout
from truerate.traces.readers.messages import Conversation
from truerate.traces.readers.options import ReadOptions
from truerate.traces.readers.row_traces import build_trace
from truerate.traces.readers.trace_files import TraceFile, field_list, no_such_field

NEEDS_TEXT = (
    "A project needs the traces' text. To measure a judge from labels and verdicts alone, use "
    "`check`, which needs none."
)
_MAKERS = "(model|llm|ai|bot|chatbot|agent|assistant|app|rag|actual|generated|predicted)"
_MODELS_ANSWER = re.compile(
    f"{_MAKERS}?(output|response|reply|completion|generation|prediction)s?|{_MAKERS}answers?|pred"
)


def check_head(file: TraceFile, gatherer: Gatherer, options: ReadOptions) -> None:
    """Refuses a file whose traces would be read with their question or their answer missing."""
    rows = [(row, gatherer.notice(row)) for row in file.head()]
    if options.verdicts or options.labels_only or not rows:
        return
    name, present = file.file.name, [key for row, _ in rows for key in row]
    if not _is_named(options, "output", rows):
        _refuse_two_answers(name, rows)
    if not file.format.free_form:
        return
    layouts = [layout for _, layout in rows]
    if not any(layout.has_content for layout in layouts) and options.labels:
        if any(one.label for one in layouts) and not any(one.id for one in layouts):
            raise BadInput(
                f"{name} has labels, but no field has a usual name for the trace text or the id. "
                f"Name them with --input and --output, or with --id. {NEEDS_TEXT}",
                excerpt=field_list(present),
            )
        return
    for part in ("input", "output"):
        if part in gatherer.unseen:
            raise no_such_field(name, part, gatherer.unseen[part], present)
    if not (_is_named(options, "input", rows) or _is_named(options, "output", rows)):
        _refuse_single_messages(name, rows)
    has_input = any(layout.input or layout.conversation or layout.steps for layout in layouts)
    has_output = any(layout.output for layout in layouts)
    if not has_input and not has_output:
        missing, flags = "trace text", "--input and --output (or, for labels, --mode and --label)"
    elif not has_input and not _chosen(options, "output"):
        missing, flags = "input", "--input (or, if there is none, name the output with --output)"
    elif not (has_output or _chosen(options, "input") or any(_is_whole(*pair) for pair in rows)):
        missing, flags = "output", "--output (or, to read only its labels, add --labels-only)"
    else:
        return
    if file.file.faults.live:  # Estimates and monitors take no field flags.
        flags = "`input` and `output` under [fields] in truerate.toml"
    why = "" if has_input or has_output or file.file.faults.live else f" {NEEDS_TEXT}"
    raise BadInput(
        f"{name}: no field has a usual name for the {missing}. Name it with {flags}.{why}",
        excerpt=field_list(present),
    )


def check_asked_fields(source: str, gatherer: Gatherer, files: list[TraceFile]) -> None:
    tally = gatherer.tally
    of_labels = (pair for reader in gatherer.label_readers for pair in reader.unseen.items())
    for part, name in (*gatherer.unseen.items(), *of_labels):
        if part == "label" and (tally.score_names or not all(x.format.free_form for x in files)):
            raise BadInput(
                f"{source} has no score or field {name!r} from a person. Name one with --label.",
                excerpt=f"People's scores: {', '.join(sorted(tally.score_names)[:40]) or 'none'}",
            )
        flag = "reviewer-field" if part == "reviewer" else part
        raise no_such_field(source, flag, name, tally.keys)


def _is_named(options: ReadOptions, part: str, rows: list[tuple[Record, Layout]]) -> bool:
    saved = getattr(options.saved, part)
    return bool(
        getattr(options.fields, part) or (saved and any(path_to(r, saved) for r, _ in rows))
    )


def _refuse_single_messages(name: str, rows: list[tuple[Record, Layout]]) -> None:
    roles = {ROLES.get((speaker_of(row) or "").lower()) for row, one in rows if not one.output}
    if {"user", "assistant"} <= roles:
        raise BadInput(
            f"{name} has one message in each row, and a trace is a whole conversation. Save one "
            "row for each conversation, with its messages as a list in a field called `messages`."
        )


def _refuse_two_answers(name: str, rows: list[tuple[Record, Layout]]) -> None:
    """Data sets call their reference `answer` or `output`. Judging that would pass everything."""
    for row, layout in rows:
        for taken, key in product(layout.output or (), layout.rest):
            value = row[key]
            named_so = _MODELS_ANSWER.fullmatch(plain_name(key))
            is_answer = (named_so and (type(value) is str or is_chat(value))) or are_choices(value)
            # Logs often keep the API's whole reply beside its text.
            if is_answer and _last_words(value) not in ("", _last_words(row[taken])):
                raise BadInput(
                    f"{name}: either {taken!r} or {key!r} could be the answer to judge. Say which "
                    "with --output (in truerate.toml, `output` under [fields])."
                )


def _last_words(reply: Any) -> str:
    said = Conversation()
    with suppress(BadRow, RecursionError):  # Reported with its line when the row is read.
        said.add(reply, "assistant")
    return said.messages[-1].text.strip() if said.messages else ""


def _chosen(options: ReadOptions, part: str) -> bool:
    """The user named this part and left the other unnamed on purpose."""
    other = "output" if part == "input" else "input"
    saved_alone = getattr(options.saved, part) and not getattr(options.saved, other)
    return bool(getattr(options.fields, part) or saved_alone)


def _is_whole(row: Record, layout: Layout) -> bool:
    try:
        built = build_trace(row, replace(layout, tool_calls=None), None)
    except (BadRow, RecursionError):
        return True  # Reported with its line when the row is read.
    # A conversation in one piece of text has its answers inside.
    if layout.steps:
        return True
    is_text = layout.conversation and isinstance(parsed_cell(row[layout.conversation[0]]), str)
    # So may one in an unknown shape, which is counted and refused as that.
    is_unknown = layout.conversation and any(kind == "wrapper" for kind, _ in built.doubts)
    return bool(is_text or is_unknown) or any(x.role == "assistant" for x in built.trace.messages)
