"""One pass over a source that reads only ids and times, and deals its rows into windows."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import compress, islice
from typing import Any

from truerate.errors import BadInput
from truerate.traces.field_values import is_source_file
from truerate.traces.readers.field_names import Record, id_text, path_to, value_at
from truerate.traces.readers.files.base import Skimmed, skimmed
from truerate.traces.readers.intake import Gatherer
from truerate.traces.readers.layout import Path
from truerate.traces.readers.times import naive_utc
from truerate.traces.readers.trace_files import TraceFile
from truerate.wording import counted

Window = tuple[datetime, datetime]


class NoTimes(BadInput):
    """A window was asked of a source in which no trace has a time."""


class Skimmer:
    """With no windows, every row belongs to one part."""

    def __init__(
        self,
        files: Sequence[TraceFile],
        gatherer: Gatherer,
        windows: Sequence[Window],
        fields: Sequence[str] = (),
    ) -> None:
        self.files, self._gatherer, self._filter = files, gatherer, gatherer.filter
        self._fields = [*fields, *(self._filter.condition.fields if self._filter else ())]
        self._windows = [(naive_utc(start), naive_utc(end)) for start, end in windows]
        self._timed = self._untimed = 0
        # For each file, the places and times of the rows beside any line that gave no time.
        self.edges: defaultdict[str, list[tuple[int, datetime]]] = defaultdict(list)

    def parts(self) -> Iterator[tuple[int, int, Skimmed]]:
        """Batches of ids and named fields, each after the number of its window and of its file."""
        for index, file in enumerate(self.files):
            if file.format.is_scores and not self._gatherer.options.labels:
                continue  # A score is no trace, and its own trace may not be in the source.
            for batch in self._ids_and_times(file):
                dealt = self._dealt(file, batch) if self._windows else [(0, batch)]
                for number, part in dealt:
                    yield number, index, self._filter.admitted(file, part) if self._filter else part
        if self._untimed and not self._timed:
            raise NoTimes(
                f"No trace in {self.files[0].file.name} has a time, so none can be placed in a "
                "window. Name the field that holds it: `time` under [fields] in truerate.toml."
            )

    def notes(self) -> list[str]:
        untimed = counted(self._untimed, "row")
        return [f"Left out {untimed} with no time, which no window holds."] if self._untimed else []

    def _dealt(self, file: TraceFile, batch: Skimmed) -> Iterator[tuple[int, Skimmed]]:
        times: list[Any] = list(
            map(self._gatherer.clock(file).read, batch.columns[-1], batch.places)
        )
        timed = [at for at, time in enumerate(times) if time is not None]
        self._timed += len(timed)
        self._untimed += len(times) - len(timed)
        if not timed:
            return
        unbroken = batch.places[timed[-1]] - batch.places[timed[0]] < len(timed)
        self.edges[file.file.name] += [
            (batch.places[at], times[at]) for at in ((timed[0], timed[-1]) if unbroken else timed)
        ]
        timed.sort(key=times.__getitem__)
        ordered = [times[at] for at in timed]
        for number, (start, end) in enumerate(self._windows):
            if inside := sorted(timed[bisect_left(ordered, start) : bisect_left(ordered, end)]):
                places, rows, *columns = (
                    [values[at] for at in inside] if values else []
                    for values in (batch.places, batch.rows, *batch.columns[:-1])
                )
                yield number, Skimmed(places, columns, rows)

    def _ids_and_times(self, file: TraceFile) -> Iterator[Skimmed]:
        layouts = self._gatherer.layouts
        shapes = {(layout.id, layout.time) for layout in map(layouts.of, file.head())}
        file.passed_over = 0
        if file.is_plain and len(shapes) == 1:
            yield from self._skimmed(file, *shapes.pop())
            return
        rows = file.rows()
        while batch := list(islice(rows, 256)):
            yield self._read_whole(file, batch)

    def _skimmed(
        self, file: TraceFile, id_at: Path | None, time_at: Path | None
    ) -> Iterator[Skimmed]:
        keys = {key for row in file.head() for key in row} if self._fields else set()
        named = [path_to(keys, name) or tuple(name.split(".")) for name in self._fields]
        paths = [id_at or ("id",), *named, *([time_at or ("time",)] if self._windows else [])]
        untimed: set[int] = set()
        for batch in file.file.skim([path[0] for path in paths]):
            columns = [
                _inside(values, path) for values, path in zip(batch.columns, paths, strict=True)
            ]
            for at, name in enumerate(self._fields, 1):
                if is_source_file(name):
                    columns[at] = [x or file.file.source_file for x in columns[at]]
            if self._windows and None in columns[-1]:
                # These rows may keep their time under another name than the file's first rows do.
                timed = [value is not None for value in columns[-1]]
                untimed.update(compress(batch.places, (not has for has in timed)))
                columns = [list(compress(values, timed)) for values in columns]
                places, rows = (
                    list(compress(batch.places, timed)),
                    list(compress(batch.rows, timed)),
                )
                batch = Skimmed(places, columns, rows)
            yield batch._replace(columns=columns)
        others = file.rows_at(untimed) if untimed else iter(())
        while rest := list(islice(others, 256)):
            yield self._read_whole(file, rest)

    def _read_whole(self, file: TraceFile, rows: list[tuple[int, Record]]) -> Skimmed:
        ids, times = [], []
        for _, row in rows:
            layout = self._gatherer.notice(row)
            ids.append(value_at(row, layout.id) if layout.id else None)
            times.append(value_at(row, layout.time) if layout.time else None)
        whole = () if all(map(id_text, ids)) else skimmed(rows, ()).rows
        named = [[file.value(*placed, name) for placed in rows] for name in self._fields]
        columns = [ids, *named, *([times] if self._windows else [])]
        return Skimmed([place for place, _ in rows], columns, whole)


def _inside(values: list[Any], path: Path) -> list[Any]:
    if len(path) == 1:
        return values
    if len(path) == 2 and set(map(type, values)) == {dict}:
        # The usual nesting, at a tenth of the cost. A key may have another spelling.
        spelled = path_to(set().union(*values), path[1]) or path[1:]
        return [value.get(spelled[0]) for value in values]
    return [value_at({path[0]: value}, path) for value in values]
