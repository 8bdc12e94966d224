"""Leaving out the rows of a source that do not meet a condition."""

from collections.abc import Iterable
from itertools import compress
from typing import Any

from truerate.errors import BadInput
from truerate.traces.conditions import Condition, NotComparable
from truerate.traces.faults import BadRow
from truerate.traces.readers.field_names import Record, id_text, value_at
from truerate.traces.readers.files.base import Skimmed
from truerate.traces.readers.layout import Layouts
from truerate.traces.readers.options import ReadOptions
from truerate.traces.readers.trace_files import TraceFile, no_such_field

_MOST_REMEMBERED = 10_000


class RowFilter:
    def __init__(self, where: str, options: ReadOptions, layouts: Layouts) -> None:
        self.condition = Condition.parse(where, options.fields.dates or options.saved.dates)
        self._layouts, self._has_labels = layouts, bool(options.labels)
        self._unseen = list(self.condition.fields)
        self._applies: dict[int, bool] = {}
        self._answers: dict[tuple[Any, ...], bool] = {}
        self.kept = self.left_out = 0
        # Their labels may come in another file, and go with them.
        self.ids_left_out: set[str | None] = set()

    def applies_to(self, file: TraceFile) -> bool:
        """A file of labels alone has no such fields. Its rows follow their traces."""
        if id(file) not in self._applies:
            self._applies[id(file)] = not self._has_labels or any(
                (layout := self._layouts.of(row)).has_content
                or layout.verdict
                or any(value is not None for value in self._values(file, 1, row))
                for row in file.head()
            )
        return self._applies[id(file)]

    def admits(self, file: TraceFile, place: int, row: Record) -> bool:
        if not self.applies_to(file):
            return True
        path = self._layouts.of(row).id if self._has_labels else None
        return self._admits(
            file, place, path and value_at(row, path), self._values(file, place, row)
        )

    def admitted(self, file: TraceFile, batch: Skimmed) -> Skimmed:
        """The batch's last columns are the condition's fields, and are dropped."""
        count = len(self.condition.fields)
        columns, own = batch.columns[:-count], batch.columns[-count:]
        if not self.applies_to(file):
            return batch._replace(columns=columns)
        rows = zip(batch.places, columns[0], zip(*own, strict=True), strict=True)
        kept = [self._admits(file, *row) for row in rows]
        return Skimmed(
            list(compress(batch.places, kept)),
            [list(compress(values, kept)) for values in columns],
            list(compress(batch.rows, kept)),
        )

    def finish(self, source: str, present: Iterable[str], *, may_be_empty: bool) -> list[str]:
        if not self.kept + self.left_out and may_be_empty:
            return []
        if self._unseen:
            raise no_such_field(source, "where", self._unseen[0], present)
        if not (self.kept or may_be_empty):
            raise BadInput(
                f"None of the {self.left_out:,} rows of {source} meets --where "
                f"{self.condition.text!r}. Check its values: capitals count."
            )
        total = self.kept + self.left_out
        return [f"Kept the {self.kept:,} of {total:,} rows where {self.condition.text}."]

    def _values(self, file: TraceFile, place: int, row: Record) -> tuple[Any, ...]:
        return tuple(file.value(place, row, name) for name in self.condition.fields)

    def _admits(self, file: TraceFile, place: int, row_id: Any, values: tuple[Any, ...]) -> bool:
        try:
            holds = self._answers[values]
        except (KeyError, TypeError):
            try:
                holds = self._decide(values)
            except NotComparable as fault:
                file.file.faults.bad(file.file.where(place), BadRow(str(fault)))
                return False
        if holds:
            self.kept += 1
        else:
            self.left_out += 1
            if self._has_labels:
                self.ids_left_out.add(id_text(row_id))
        return holds

    def _decide(self, values: tuple[Any, ...]) -> bool:
        if self._unseen:
            named = dict(zip(self.condition.fields, values, strict=True))
            self._unseen = [name for name in self._unseen if named[name] is None]
        holds = self.condition.holds_in(values)
        # As keys, True and 1 are one, and a list is none.
        if len(self._answers) < _MOST_REMEMBERED and {*map(type, values)} <= {str, type(None)}:
            self._answers[values] = holds
        return holds
