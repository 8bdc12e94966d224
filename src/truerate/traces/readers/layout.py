"""Which of a row's fields holds what."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from truerate.traces.readers import field_names as names
from truerate.traces.readers.field_names import Record, path_to, plain_name, value_at
from truerate.traces.readers.label_columns import Column, columns_named
from truerate.traces.readers.options import ReadOptions

Path = tuple[str, ...]
# Where a format puts people's scores. No file's own field can have this name by accident.
SCORES = "\0scores"
MAPPED = ("id", "input", "output", "context", "group", "time")


class LabelPaths(NamedTuple):
    """Where one failure mode's labels and reasons are."""

    columns: tuple[Column, ...]
    # One for all reviewers, or one for each column.
    why: tuple[Column, ...]


@dataclass(frozen=True, slots=True)
class Layout:
    id: Path | None
    system: Path | None
    conversation: Path | None
    input: Path | None
    tool_calls: Path | None
    steps: Path | None
    output: Path | None
    context: Path | None
    group: Path | None
    time: Path | None
    reviewer: Path | None
    close_call: Path | None
    verdict: Path | None
    # One for each of the options' `all_labels`.
    labels: tuple[LabelPaths, ...]
    # The keys that stay with the trace as its fields.
    rest: tuple[str, ...]
    # Labels, reasons and reviewers inside other fields, to be cut out before anything is read.
    hidden: tuple[Path, ...]
    # Content inside the fields that stay, which would double a trace's size.
    repeated: tuple[Path, ...]
    # Nobody named the output, and it is called `answer`, as a data set's reference often is.
    output_in_doubt: bool

    @property
    def has_content(self) -> bool:
        return bool(self.conversation or self.input or self.output or self.steps)

    @property
    def label(self) -> Path | None:
        """The first field with a label, if the row has any."""
        return next((column.path for paths in self.labels for column in paths.columns), None)

    def label_fields(self) -> Iterator[str]:
        """Those that hold labels, reasons and reviewers."""
        paths = (*_label_paths(self.labels), self.reviewer, self.close_call)
        return (".".join(path) for path in paths if path)

    def used(self) -> Iterator[tuple[str, str]]:
        for part in (
            "conversation",
            *MAPPED,
            "system",
            "tool_calls",
            "steps",
            "reviewer",
            "close_call",
        ):
            if path := getattr(self, part):
                yield part, ".".join(path)


class Layouts:
    """Rows of one file can differ in shape, so each set of keys gets its own layout."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._known: dict[object, Layout] = {}
        # A saved `a.b` counts only for rows that have it, which the keys alone do not tell.
        saved = (getattr(options.saved, part) for part in MAPPED)
        self._nested = [name for name in saved if name and "." in name]

    def of(self, row: Record) -> Layout:
        shape: object = tuple(row)
        if self._nested:
            shape = (shape, *(_has(row, name) for name in self._nested))
        layout = self._known.get(shape)
        if layout is None:
            if len(self._known) > 10_000:
                self._known.clear()
            layout = self._known[shape] = _lay_out(row, self._options)
        return layout


def _has(row: Record, name: str) -> bool:
    path = path_to(row, name)
    return path is not None and (len(path) == 1 or value_at(row, path) is not None)


def _lay_out(row: Record, options: ReadOptions) -> Layout:
    free = {plain_name(key): key for key in reversed(row) if key != SCORES}

    def claim(path: Path | None) -> Path | None:
        if path and len(path) == 1:
            free.pop(plain_name(path[0]), None)
        return path

    def named(name: str | None) -> Path | None:
        return claim(path_to(row, name)) if name else None

    def usual(choices: tuple[str, ...]) -> Path | None:
        return claim(next(((free[name],) for name in choices if name in free), None))

    labels = options.labels
    of_modes = tuple(
        LabelPaths(*(columns_named(x or "", partial(path_to, row)) for x in (one.field, one.why)))
        for one in options.all_labels
    )
    held = [claim(path) for path in _label_paths(of_modes)]
    reviewer = (named(labels.reviewer) or usual(names.REVIEWERS)) if labels else None
    verdict = named(options.verdicts.field) if options.verdicts else None
    close_call = usual(("closecall",)) if labels else None

    asked = {part: getattr(options.fields, part) for part in MAPPED}
    paths = {part: named(name) for part, name in asked.items() if name}
    for part in MAPPED:
        saved = getattr(options.saved, part)
        if part not in paths and saved and _has(row, saved):
            paths[part] = named(saved)

    def found(part: str, choices: tuple[str, ...]) -> Path | None:
        return paths[part] if part in paths else usual(choices)

    earlier = [named(name) for name in options.saved.label_fields]
    conversation = None if "input" in paths else usual(names.CONVERSATIONS)
    given, output = found("input", names.INPUTS), found("output", names.OUTPUTS)
    steps = usual(names.STEPS)
    if not (conversation or "input" in paths):
        conversation = usual(("instruction",))  # It comes before `input` in instruction data.
    if not (conversation or given or output or steps or asked["input"] or asked["output"]):
        conversation = usual(names.TRANSCRIPTS)
    if options.labels_only:
        conversation = given = output = steps = None
    row_id = found("id", names.IDS if conversation or given or output else names.LABELLED_IDS)
    system, tool_calls = usual(names.SYSTEMS), usual(names.TOOL_CALLS)
    context = found("context", names.CONTEXTS)
    group, time = found("group", names.GROUPS), found("time", names.TIMES)

    parts = (row_id, system, conversation, given, tool_calls, steps, output, context, group, time)
    parts_of_label = (reviewer, close_call, verdict)
    whole = (path for path in (*parts, *parts_of_label, *held, *earlier) if path and len(path) == 1)
    taken = {path[0] for path in whole} | {SCORES}
    return Layout(
        *parts,
        *parts_of_label,
        labels=of_modes,
        rest=tuple(key for key in row if key not in taken),
        hidden=_nested(*parts_of_label, *held, *earlier),
        repeated=_nested(given, output, context),
        output_in_doubt="output" not in paths and plain_name(".".join(output or ())) == "answer",
    )


def _label_paths(of_modes: tuple[LabelPaths, ...]) -> Iterator[Path | None]:
    for columns, why in of_modes:
        yield from (column.path for column in (*columns, *why))


def _nested(*paths: Path | None) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(path for path in paths if path and len(path) > 1))
