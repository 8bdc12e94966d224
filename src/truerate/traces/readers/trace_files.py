"""A source's files, each with its format, ready to give rows with the usual field names."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from truerate.errors import BadInput, Incomplete
from truerate.settings import DateOrder
from truerate.traces.faults import BadRow, Faults
from truerate.traces.field_values import field_at, is_source_file
from truerate.traces.platforms.base import Format
from truerate.traces.platforms.recognition import format_of
from truerate.traces.readers.field_names import Record, id_text, plain_name
from truerate.traces.readers.files.base import RowFile
from truerate.traces.readers.files.sources import open_source
from truerate.traces.readers.joined_steps import JoinedSteps, join_steps, packed, trace_of_packed
from truerate.traces.readers.judge_scores import JudgeScores
from truerate.traces.readers.layout import MAPPED, SCORES
from truerate.traces.readers.options import ReadOptions
from truerate.traces.readers.times import AmbiguousDate

_HEAD_ROWS = 100
# What reaching into a row raises when the row is not shaped as its format says.
_WRONG_SHAPE = (
    *(BadRow, AmbiguousDate, RecursionError),
    *(AttributeError, LookupError, TypeError, ValueError),
)


@dataclass
class TraceFile:
    file: RowFile
    format: Format
    # Rows that are no trace, such as failed calls.
    passed_over: int = 0
    # Shared by the files of one source.
    scores: JudgeScores = field(default_factory=JudgeScores)
    # Names of ids and groups that no row has as they stand, such as `source_file,id`.
    made_fields: tuple[str, ...] = ()
    # Each takes a pass over the whole file, so it is found once for all the windows that need it.
    output_is_unused: bool | None = None
    date_order: DateOrder | None = None

    def __post_init__(self) -> None:
        self._at_first = self.file.path.stat()

    def check_unchanged(self) -> None:
        """A log may grow between two passes over it. One that was rotated has other lines."""
        now = self.file.path.stat()
        if now.st_ino != self._at_first.st_ino or now.st_size < self._at_first.st_size:
            raise Incomplete(
                f"{self.file.name} was replaced as it was read. Run the command again."
            )

    @property
    def description(self) -> str:
        kind = (self.file.sources[0] if isinstance(self.file, JoinedSteps) else self.file).kind
        return f"{self.format.name} ({kind})" if self.format.name else kind

    @property
    def count(self) -> int:
        return len(self.file.sources) if isinstance(self.file, JoinedSteps) else 1

    def rows(self) -> Iterator[tuple[int, Record]]:
        self.passed_over = 0
        return self.plain(self.file.rows())

    def rows_at(self, places: Collection[int]) -> Iterator[tuple[int, Record]]:
        return self.plain(self.file.rows_at(places))

    def head(self) -> list[Record]:
        return [row for _, row in islice(self.rows(), _HEAD_ROWS)]

    def again(self) -> "TraceFile":
        """For a pass of its own, in the middle of another."""
        return TraceFile(self.file, self.format, made_fields=self.made_fields)

    @property
    def is_plain(self) -> bool:
        return self.format.plain is None and not self.made_fields

    def plain(self, rows: Iterator[tuple[int, Record]]) -> Iterator[tuple[int, Record]]:
        rows = rows if self.format.plain is None else self._rewritten(rows)
        return map(self._with_made_fields, rows) if self.made_fields else rows

    def value(self, place: int, row: Record, name: str) -> Any:
        """A row's own field called `source_file` comes before the name of its file."""
        value = field_at(row, name)
        return self.file.source_file_at(place) if value is None and is_source_file(name) else value

    def _with_made_fields(self, placed: tuple[int, Record]) -> tuple[int, Record]:
        place, row = placed
        for name in self.made_fields:
            parts = [id_text(self.value(place, row, one.strip())) or "" for one in name.split(",")]
            if all(parts):
                row = {name: ",".join(parts), **row}
        return place, row

    def _rewritten(self, rows: Iterable[tuple[int, Record]]) -> Iterator[tuple[int, Record]]:
        assert self.format.plain
        for place, row in rows:
            try:
                plain = self.format.plain(row)
            except _WRONG_SHAPE as error:
                _report(self.file, place, self.format, error)
            else:
                if plain is None:
                    self.passed_over += 1
                elif SCORES not in plain or (plain := self.scores.with_fields(plain)):
                    yield place, plain


def _report(file: RowFile, place: int, found: Format, error: Exception) -> None:
    misshapen = BadRow(f"it does not fit the file's format, {found.name}")
    file.faults.bad(file.where(place), error if isinstance(error, BadRow) else misshapen)


def open_trace_files(
    source: str, options: ReadOptions, scratch: Path, faults: Faults
) -> list[TraceFile]:
    scratch.mkdir(parents=True, exist_ok=True)
    recognised = [
        (file, format_of(head))
        for file in open_source(source, scratch, faults, _expected_names(options))
        if (head := [row for _, row in islice(file.rows(), 10)])
    ]
    present = {found for _, found in recognised}
    files: list[TraceFile] = []
    of_steps: defaultdict[Format, list[tuple[RowFile, Format]]] = defaultdict(list)
    for file, found in recognised:
        if found.joins and found.joins in present:
            of_steps[found.joins].append((file, found))
        elif found.steps and not found.plain:
            of_steps[found].append((file, found))
        elif found.is_data:
            files.append(TraceFile(file, found))
    for found, sources in of_steps.items():
        joined = join_steps(tuple(file for file, _ in sources), _packed_steps(sources), scratch)
        files.append(TraceFile(joined, replace(found, plain=trace_of_packed)))
    _share_scores(files)
    named = (options.fields.id or options.saved.id, options.fields.group or options.saved.group)
    for one in files:
        one.made_fields = tuple(x for x in named if x and ("," in x or is_source_file(x)))
    return files


def _share_scores(files: list[TraceFile]) -> None:
    """Scores in a file of their own are read first, so that each trace comes with its own."""
    scores = JudgeScores()
    for one in files:
        one.scores = scores
        for _, row in one.file.rows() if one.format.is_scores else ():
            # A bad row is reported when the file is read for people's labels.
            with suppress(*_WRONG_SHAPE):
                scores.gather((one.format.plain and one.format.plain(row)) or {})


def _packed_steps(sources: list[tuple[RowFile, Format]]) -> Iterator[tuple[int, int, bytes]]:
    for index, (file, found) in enumerate(sources):
        assert found.steps
        for place, row in file.rows():
            try:
                steps = [packed(step) for step in found.steps(row)]
            except _WRONG_SHAPE as error:
                _report(file, place, found, error)
            else:
                yield from ((index, place, step) for step in steps)


def _expected_names(options: ReadOptions) -> frozenset[str]:
    asked = [getattr(one, part) for one in (options.fields, options.saved) for part in MAPPED]
    for labels in options.all_labels:
        asked += [labels.field, *labels.field.split(","), labels.why, labels.reviewer]
    if options.verdicts:
        asked.append(options.verdicts.field)
    return frozenset(plain_name(name) for name in asked if name)


def no_such_field(source: str, flag: str, name: str, present: Iterable[str]) -> BadInput:
    return BadInput(
        f"{source} has no field {name!r}, which was given as --{flag}. Name one that it has.",
        excerpt=field_list(present),
    )


def field_list(present: Iterable[str]) -> str:
    listed = [name[:40] for name in dict.fromkeys(present) if not name.startswith("\0")]
    return f"Its fields: {', '.join(listed[:40])}"
