"""A source's files, each with its format, ready to give rows with the usual field names."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from truerate.errors import BadInput
from truerate.traces.faults import BadRow, Faults
from truerate.traces.files.base import RowFile
from truerate.traces.files.sources import open_source
from truerate.traces.formats.base import PLAIN_ROWS, Format
from truerate.traces.formats.recognising import format_of
from truerate.traces.layout import MAPPED
from truerate.traces.names import Record, plain_name
from truerate.traces.options import ReadOptions

_HEAD_ROWS = 100
# What reaching into a row raises when the row is not shaped as its format says.
_WRONG_SHAPE = (AttributeError, LookupError, TypeError, ValueError)


@dataclass
class TraceFile:
    file: RowFile
    format: Format
    # Places of rows that are no trace: failed calls, a model's scores.
    passed_over: int = 0

    @property
    def description(self) -> str:
        return self.file.kind if self.format is PLAIN_ROWS else self.format.name

    def rows(self) -> Iterator[tuple[int, Record]]:
        self.passed_over = 0
        return self.plain(self.file.rows())

    def rows_at(self, places: Collection[int]) -> Iterator[tuple[int, Record]]:
        return self.plain(self.file.rows_at(places))

    def head(self) -> list[Record]:
        return [row for _, row in islice(self.rows(), _HEAD_ROWS)]

    def plain(self, rows: Iterator[tuple[int, Record]]) -> Iterator[tuple[int, Record]]:
        return rows if self.format.plain is None else self._rewritten(rows)

    def _rewritten(self, rows: Iterable[tuple[int, Record]]) -> Iterator[tuple[int, Record]]:
        assert self.format.plain
        for place, row in rows:
            try:
                plain = self.format.plain(row)
            except BadRow as fault:
                self.file.faults.bad(self.file.where(place), fault)
            except _WRONG_SHAPE:
                self.file.faults.bad(self.file.where(place), _misshapen(self.format))
            else:
                if plain is None:
                    self.passed_over += 1
                else:
                    yield place, plain


def _misshapen(found: Format) -> BadRow:
    return BadRow(f"it is not shaped like the rest of this {found.name} export")


def open_trace_files(
    source: str, options: ReadOptions, scratch: Path, faults: Faults
) -> list[TraceFile]:
    scratch.mkdir(parents=True, exist_ok=True)
    files = []
    for file in open_source(source, scratch, faults, _expected_names(options)):
        with closing(file.rows()) as rows:  # type: ignore[type-var]
            head = [row for _, row in islice(rows, 10)]
        if head:
            files.append(TraceFile(file, format_of(head)))
    return files


def _expected_names(options: ReadOptions) -> frozenset[str]:
    asked = [getattr(one, part) for one in (options.fields, options.saved) for part in MAPPED]
    if options.labels:
        asked += [options.labels.field, options.labels.why, options.labels.reviewer]
    return frozenset(plain_name(name) for name in asked if name)


def no_such_field(source: str, flag: str, name: str, present: Iterable[str]) -> BadInput:
    return BadInput(
        f"{source} has no field {name!r}, which was given as --{flag}. Name one that it has.",
        excerpt=field_list(present),
    )


def field_list(present: Iterable[str]) -> str:
    listed = [name[:40] for name in dict.fromkeys(present) if not name.startswith("\0")]
    return f"Its fields: {', '.join(listed[:40])}"
