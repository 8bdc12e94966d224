"""Reading labels and verdicts that another tool recorded."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from truerate.errors import BadInput
from truerate.traces.building import metadata_group_key, scores_in
from truerate.traces.faults import BadRow, Faults
from truerate.traces.label_words import LabelWords, UnclearLabel
from truerate.traces.layout import Layout, Layouts
from truerate.traces.names import Record, id_text, path_to, value_at
from truerate.traces.opening import TraceFile, no_such_field, open_trace_files
from truerate.traces.options import LabelOptions, ReadOptions
from truerate.values import PassFail


@dataclass(slots=True)
class Recorded:
    """One trace. It has several labels when reviewers differ."""

    verdict: PassFail | None
    group: str | None
    labels: tuple[PassFail, ...] = ()


@dataclass
class _Column:
    """The field that one flag names."""

    flag: str
    name: str
    words: LabelWords
    found: bool = False
    _known: dict[object, PassFail | None] = field(default_factory=dict)

    def read(self, value: Any) -> PassFail | None:
        self.found |= value is not None
        try:
            if not isinstance(value, str):
                return self.words.read(value)
            if value not in self._known:
                self._known[value] = self.words.read(value)
            return self._known[value]
        except (BadRow, UnclearLabel) as fault:
            said = self.in_own_words(str(fault))
            raise type(fault)(said) from None

    def in_own_words(self, message: str) -> str:
        if self.flag == "label":
            return message
        for old in ("--fail-value", "--pass-value"):
            message = message.replace(old, f"--verdict-{old[2:]}")
        return message.replace("label", "verdict")


def read_recorded(
    source: str, options: ReadOptions, verdict: LabelOptions, scratch: Path
) -> tuple[list[Recorded], list[str]]:
    """Each trace once, and notes on the reading. A blank verdict is a no verdict."""
    assert options.labels
    labels, verdicts = (
        _Column(flag, one.field, LabelWords(one.fail_values, one.pass_values))
        for flag, one in (("label", options.labels), ("verdict", verdict))
    )
    faults, layouts = Faults(skip_bad=options.skip_bad), Layouts(options)
    traces: dict[object, Recorded] = {}
    keys: dict[str, None] = {}
    notes: list[str] = []
    last: Layout | None = None
    path = None

    def take(row: Record, layout: Layout) -> None:
        said = verdicts.read(value_at(row, path)) if path else None
        given = [labels.read(score.value) for score in scores_in(row, layout, labels.name)]
        key = (layout.id and id_text(value_at(row, layout.id))) or len(traces)
        trace = traces.setdefault(key, Recorded(said, _group(row, layout)))
        if trace.verdict != said:
            raise BadRow(
                f"the id {str(key)[:80]!r} is on an earlier row with another verdict (if several "
                "traces share it, name a field that tells them apart with --id)"
            )
        trace.labels += tuple(label for label in given if label)

    for file in open_trace_files(source, options, scratch, faults):
        for place, row in _without_footer(file, notes):
            if (layout := layouts.of(row)) is not last:
                last, path = layout, path_to(row, verdicts.name)
                keys |= dict.fromkeys(row)
            try:
                take(row, layout)
            except BadRow as fault:
                faults.bad(file.file.where(place), fault)
            except UnclearLabel as unclear:
                raise BadInput(f"{file.file.where(place)}: {unclear}.") from None
    if not keys:
        raise BadInput(f"{source} holds no rows. Check the path, and that the export finished.")
    for column in (labels, verdicts):
        if not column.found and path_to(keys, column.name) != (column.name,):
            raise no_such_field(source, column.flag, column.name, keys)
        try:
            column.words.check_complete(source)
        except BadInput as fault:
            message = column.in_own_words(str(fault).removeprefix(source))
            raise BadInput(source + message) from None
    for flag in ("id", "group"):
        if (name := getattr(options.fields, flag)) and not path_to(keys, name):
            raise no_such_field(source, flag, name, keys)
    return list(traces.values()), faults.notes() + notes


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


def _group(row: Record, layout: Layout) -> str | None:
    if layout.group:
        return id_text(value_at(row, layout.group))
    key = metadata_group_key(row.get("metadata"))
    return id_text(row["metadata"][key]) if key else None
