"""Reading one failure mode's labels from rows: one field, a column for each reviewer, or a list."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from truerate.errors import BadInput
from truerate.traces.platforms.base import Score
from truerate.traces.readers.chat_shapes import as_text
from truerate.traces.readers.field_names import Record, id_text, plain_name, value_at
from truerate.traces.readers.files.json_values import parsed_cell
from truerate.traces.readers.label_columns import Column, columns_named
from truerate.traces.readers.label_words import LabelWords, UnclearLabel, is_ticked, number_in
from truerate.traces.readers.layout import SCORES, LabelPaths, Layout
from truerate.traces.readers.options import LabelOptions
from truerate.traces.readers.times import AmbiguousDate, read_time
from truerate.traces.redaction import Redactor
from truerate.values import PassFail


class FoundLabel(NamedTuple):
    trace_id: str
    value: PassFail
    reason: str | None = None
    reviewer: str | None = None
    # When the reviewer gave it, if the file says.
    time: datetime | None = None
    close_call: bool = False
    mode: str | None = None
    # The field that held it. None for a score in a tool's export.
    field: str | None = None


class LabelReader:
    def __init__(self, options: LabelOptions, redactor: Redactor) -> None:
        self.options, self._redactor = options, redactor
        self.words = LabelWords.of(options)
        self._parts = options.field.split(",")
        self._unseen, self._unseen_why = _named_parts(options.field), _named_parts(options.why)
        # The fields and scores that some row has had.
        self.names: dict[str, None] = {}
        self._whys: dict[str, None] = {}
        self._has_lists = False
        # Each label, with where it stood: its field, its place in a list, or its score's name.
        self._found: list[tuple[FoundLabel, str]] = []

    @property
    def unseen(self) -> dict[str, str]:
        """What was asked for and no row has had, by flag."""
        label, why = self.options.field, self.options.why or ""
        missing = _parts_of(label, self._unseen) if self.names else label
        asked = {"label": missing, "why": _parts_of(why, self._unseen_why)}
        return {flag: name for flag, name in asked.items() if name}

    @property
    def fields_used(self) -> dict[str, str]:
        of_mode = f" of {self.options.mode}" if self.options.mode else ""
        used = {"label": ", ".join(self.names), "why": ", ".join(self._whys)}
        return {part + of_mode: name for part, name in used.items() if name}

    def read(self, row: Record, layout: Layout, paths: LabelPaths) -> list[tuple[FoundLabel, str]]:
        """The row's labels, for `keep` once its trace's id is known."""
        reasons = self._reasons(row, paths)
        reviewer = value_at(row, layout.reviewer) if layout.reviewer else None
        close_call = is_ticked(value_at(row, layout.close_call)) if layout.close_call else False
        found = []
        for score, column, field in self._scores(row, paths):
            if value := self._meaning(score):
                reason = reasons.get(None) or reasons.get(column.parts.start)
                why = self._redactor.text(as_text(reason or score.reason).strip()) or None
                who, time = id_text(score.reviewer or reviewer), _label_time(score.time)
                label = FoundLabel("", value, why, who, time, close_call, self.options.mode, field)
                found.append((label, score.name))
        return found

    def keep(self, trace_id: str, found: list[tuple[FoundLabel, str]]) -> None:
        self._found += ((label._replace(trace_id=trace_id), place) for label, place in found)

    def check_complete(self, source: str) -> None:
        self.words.check_complete(source)
        if self.by_column and self.options.reviewer:
            raise BadInput(
                f"--reviewer-field has no effect with --label {self.options.field}, where each "
                "column or place in a list is one reviewer."
            )

    @property
    def by_column(self) -> bool:
        """Whether each column, or each place in a list, is one reviewer."""
        return self._has_lists or len(set(map(plain_name, self.names))) > 1

    def labels(self) -> list[FoundLabel]:
        if not self.by_column:
            return [label for label, _ in self._found]
        # The spelling that came first, should files of one folder differ in case or spaces.
        spelled: dict[str, str] = {}
        labels = []
        for label, place in self._found:
            name = spelled.setdefault(plain_name(place), place)
            if label.field:
                labels.append(label._replace(reviewer=name, field=name))
            else:
                labels.append(label._replace(reviewer=label.reviewer or name))
        return labels

    def _reasons(self, row: Record, paths: LabelPaths) -> dict[int | None, Any]:
        """By the place in `--label` of the column that each is for, or under None for all."""
        reasons: dict[int | None, Any] = {}
        parts = (self.options.why or "").count(",") + 1
        for column in paths.why:
            reason = value_at(row, column.path)
            if len(column.path) == 1 or reason is not None:
                self._unseen_why.difference_update(column.parts)
                self._whys[column.name] = None
            is_whole = len(column.parts) == parts
            if not is_whole and parts != len(self._parts):
                raise BadInput("--why names one field, or one for each column of --label.")
            reasons[None if is_whole else column.parts.start] = reason
        return reasons

    def _scores(self, row: Record, paths: LabelPaths) -> Iterator[tuple[Score, Column, str | None]]:
        """People's scores of these names in a tool's export, or else the fields."""
        scored: set[int] = set()
        if scores := row.get(SCORES):
            by_name = {plain_name(str(score.name)): (str(score.name),) for score in scores}
            for column in columns_named(self.options.field, lambda n: by_name.get(plain_name(n))):
                self._see(column)
                scored.update(column.parts)
                self._unseen_why.clear()  # A score brings its own comment.
                for score in scores:
                    if plain_name(str(score.name)) == plain_name(column.name):
                        yield score._replace(name=column.name), column, None
        for column in (one for one in paths.columns if scored.isdisjoint(one.parts)):
            value = _cell(value_at(row, column.path))
            if len(column.path) == 1 or value is not None:
                self._see(column)
            if isinstance(value, list):
                self._has_lists |= len(value) > 1
                for index, item in enumerate(value):
                    yield Score(f"{column.name}.{index}", item), column, column.name
            else:
                yield Score(column.name, value), column, column.name

    def _see(self, column: Column) -> None:
        self._unseen.difference_update(column.parts)
        self.names[column.name] = None

    def _meaning(self, score: Score) -> PassFail | None:
        try:
            return self.words.read(score.value)
        except UnclearLabel as unclear:
            where = f"in {score.name!r}, " if len(self._parts) > 1 or self.options.mode else ""
            hint = ". For ratings, give --label-fail-below X or --label-fail-above X"
            is_rating = number_in(score.value) is not None
            raise type(unclear)(f"{where}{unclear}{hint if is_rating else ''}") from None


def _named_parts(names: str | None) -> set[int]:
    return {index for index, part in enumerate((names or "").split(",")) if part.strip()}


def _parts_of(names: str, places: set[int]) -> str:
    return ",".join(part for at, part in enumerate(names.split(",")) if at in places).strip()


def _cell(value: Any) -> Any:
    """A list as pandas prints one into a CSV cell may start with a blank, or hold numbers."""
    value = parsed_cell(value)
    if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        items = (item.strip(" '\"") for item in value[1:-1].split(","))
        return [None if item in ("None", "nan", "<NA>") else item for item in items]
    return value


def _label_time(value: Any) -> datetime | None:
    try:
        return read_time(value)
    except AmbiguousDate:
        return None
