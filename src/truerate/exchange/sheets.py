"""A sheet of traces for one reviewer to label, with no verdict in it."""

import secrets
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from truerate.errors import BadInput
from truerate.exchange.sheet_files import CELL_CHARACTERS, write_csv, write_xlsx
from truerate.files import move_into_place
from truerate.gitignore import keep_out_of_git
from truerate.judges import ShownFields, fields_to_show
from truerate.labels import (
    SHEET_ROWS,
    Queue,
    SheetRow,
    definition_hash,
    known_spelling,
    queued_traces,
)
from truerate.project_folder import ProjectFolder
from truerate.steps import step
from truerate.traces import ToolUse, Trace, as_text, load_traces, reading_order
from truerate.values import now
from truerate.wording import listed

# It starts with letters, so no spreadsheet takes it for a number or a date.
REF_PREFIX = "tr-row-"
_WRITERS = {".csv": write_csv, ".xlsx": write_xlsx}


@dataclass(frozen=True)
class Sheet:
    path: Path
    mode: str
    reviewer: str
    traces: int


def write_sheet(
    project: ProjectFolder,
    path: Path,
    *,
    modes: list[str],
    reviewer: str,
    queue: Queue = Queue.NEW,
    size: int = 50,
    for_tuning: bool = False,
    overlap: bool = False,
) -> Sheet:
    """Unless `overlap` is set, it leaves out what is on another reviewer's sheet.

    Where traces wait for several of the `modes`, each has a column, so a trace is read once.
    """
    _check(path, reviewer, size)
    store, reviewer = project.store, known_spelling(project)(reviewer.strip())
    with store.lock():
        elsewhere = {
            mode: set() if overlap else _out_with_others(project, mode, reviewer) for mode in modes
        }
        queues = {
            mode: queued_traces(project, mode, queue, size, elsewhere[mode]) for mode in modes
        }
        asked = [mode for mode in modes if queues[mode]]
        queued = [*{one.trace_id: one for mode in asked for one in queues[mode]}.values()][:size]
        traces = load_traces(project, [one.trace_id for one in queued])
        if not traces:
            held = any(elsewhere.values())
            hint = " Other reviewers' sheets hold some: add --overlap." if held else ""
            raise BadInput(
                f"No trace of {listed(modes)} waits in the {queue} queue.{hint}",
                step("status").to("see what is next"),
            )
        refs = {REF_PREFIX + secrets.token_hex(6): one for one in queued if one.trace_id in traces}
        own = {(mode, one.trace_id): one for mode in asked for one in queues[mode]}
        rows = [
            SheetRow(
                ref=f"{ref}-{number}" if len(asked) > 1 else ref,
                mode=mode,
                trace_id=one.trace_id,
                reviewer=reviewer,
                picked=own.get((mode, one.trace_id), one).picked,
                audit_id=own.get((mode, one.trace_id), one).audit_id,
                for_tuning=for_tuning,
                definition_hash=definition_hash(project, mode),
                written_at=now(),
            )
            for ref, one in refs.items()
            for number, mode in enumerate(asked, 1)
        ]
        shown = {ref: traces[one.trace_id] for ref, one in refs.items()}
        header, cells = _cells(project, asked, reviewer, shown)
        draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            _WRITERS[path.suffix.lower()](draft, header, cells)
            store.append(SHEET_ROWS, rows)
            keep_out_of_git(path, project.root)
            move_into_place(draft, path)
        finally:
            draft.unlink(missing_ok=True)
    return Sheet(path, ", ".join(asked), reviewer, len(refs))


def _check(path: Path, reviewer: str, size: int) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise BadInput(f"{path}: a sheet's name ends in .xlsx or .csv.")
    if path.exists():
        raise BadInput(f"{path} is already there, and may hold labels. Choose another name.")
    if not path.parent.is_dir():
        raise BadInput(f"There is no folder {path.parent}.")
    if not reviewer.strip():
        raise BadInput("Say who will label the sheet: --reviewer NAME")
    if size < 1:
        raise BadInput(f"--size takes 1 trace or more, not {size}.")


def _out_with_others(project: ProjectFolder, mode: str, reviewer: str) -> set[str]:
    rows = project.store.tuples(
        """SELECT trace_id FROM {stored.sheet_rows} sheet
           WHERE mode = $mode AND reviewer <> $reviewer AND NOT EXISTS (
               FROM {labels} given WHERE given.mode = $mode AND NOT withdrawn
               AND given.trace_id = sheet.trace_id AND given.labelled_at >= sheet.written_at)""",
        mode=mode,
        reviewer=reviewer,
    )
    return {trace_id for (trace_id,) in rows}


def label_column(number: int, mode: str) -> str:
    return f"label {number}: {mode}"


def _cells(
    project: ProjectFolder, modes: Sequence[str], reviewer: str, traces: Mapping[str, Trace]
) -> tuple[list[str], list[list[str]]]:
    """`traces` are by their rows' refs."""
    user_word = project.settings.project.user_word
    fields = [fields_to_show(project, mode) for mode in modes]
    texts = ["\n\n".join(_paragraphs(trace, user_word, fields)) for trace in traces.values()]
    # A long trace runs on in further columns, so the reviewer sees all that the judge does.
    starts = range(0, max(1, *map(len, texts)), CELL_CHARACTERS)
    names = ["trace", *(f"trace, part {number}" for number in range(2, len(starts) + 1))]
    labels, definitions = ["label"], project.definition(modes[0])
    if len(modes) > 1:
        labels = [label_column(number, mode) for number, mode in enumerate(modes, 1)]
        definitions = "".join(f"\n{mode}: {project.definition(mode)}" for mode in modes)
    question = f"Label it fail if this is true, and otherwise pass: {definitions}"
    return ["id", *labels, "why", "close_call", *names, "definition", "reviewer", "ref"], [
        [
            *(trace.id, *[""] * len(labels), "", ""),
            *(text[start : start + CELL_CHARACTERS] for start in starts),
            *(question, reviewer, ref),
        ]
        for (ref, trace), text in zip(traces.items(), texts, strict=True)
    ]


def _paragraphs(trace: Trace, user_word: str, fields: Sequence[ShownFields]) -> Iterator[str]:
    yield from (f"CONTEXT: {text}" for text in fields[0].context(trace))
    for part in reading_order(trace.messages):
        if isinstance(part, ToolUse):
            yield from (f"TOOL CALL: {call.name} {call.arguments}" for call in part.calls)
            yield from (f"RESULT OF {one.name or 'THE TOOL'}: {one.text}" for one in part.results)
            yield from [f"({part.remark})"] if part.remark else []
        else:
            speaker = user_word if part.role == "user" else part.role
            yield f"{speaker.upper()}: {part.text}"
    shown = {name: value for one in fields for name, value in one.of(trace).items()}
    yield from (f"{name.upper()}: {as_text(value)}" for name, value in shown.items())
