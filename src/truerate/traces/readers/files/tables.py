"""CSV and xlsx as people save them."""

import csv
import warnings
import zipfile
import zlib
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from truerate.errors import BadInput
from truerate.traces.faults import MAX_ROW_BYTES, BadRow
from truerate.traces.readers.field_names import KNOWN, Record, plain_name
from truerate.traces.readers.files.base import FENCE, RowFile, decoded, opened

Cells = Sequence[Any]
_ROWS_ABOVE_HEADER = 30
# openpyxl has no error of its own for this: these come from the zip and XML readers below it.
_DAMAGED_WORKBOOK = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(LookupError, SyntaxError, TypeError, ValueError),
)


@dataclass(frozen=True)
class _Sheet(RowFile):
    # Names that the user asked for, which help to tell the header from a title above it.
    expected: frozenset[str] = frozenset()

    @abstractmethod
    def _cells(self) -> Iterator[tuple[int, Cells]]: ...

    def rows(self) -> Iterator[tuple[int, Record]]:
        filled = ((place, cells) for place, cells in self._cells() if _is_row(cells))
        top = list(islice(filled, _ROWS_ABOVE_HEADER))
        if not top:
            return
        _, start = self._best_header([cells for _, cells in top])
        header = self._header(*top[start])
        for place, cells in chain(top[start + 1 :], filled):
            if len(cells) > len(header) and any(map(_filled, cells[len(header) :])):
                cause = f"it has {len(cells)} cells and the header has {len(header)}"
                self.faults.bad(self.where(place), BadRow(f"{cause}; a quote may be missing"))
            elif cells != top[start][1]:  # Files joined end to end repeat their header.
                padded = chain(cells, [None] * (len(header) - len(cells)))
                pairs = zip(header, padded, strict=False)
                yield place, {name: None if cell == "" else cell for name, cell in pairs}

    def _best_header(self, rows: Sequence[Cells]) -> tuple[tuple[int, bool], int]:
        """The first row with the most names that mean something here, and how good it is."""
        known = KNOWN | self.expected
        widths = [sum(map(_filled, cells)) for cells in rows]
        scores = [
            (len({plain_name(str(cell)[:80]) for cell in cells} & known), width > 1)
            for cells, width in zip(rows, widths, strict=True)
        ]
        best = max(scores, default=(0, False))
        return best, scores.index(best) if scores else 0

    def _header(self, place: int, cells: Cells) -> list[str]:
        names = [
            str(cell).strip() if _filled(cell) else f"column {index}"
            for index, cell in enumerate(cells, 1)
        ]
        name, count = Counter(names).most_common(1)[0]
        if count > 1:
            raise BadInput(
                f"{self.where(place)}: the header has two columns of one name. Rename one.",
                excerpt=name[:80],
            )
        return names


def _filled(cell: Any) -> bool:
    return cell is not None and (not isinstance(cell, str) or bool(cell.strip()))


def _is_row(cells: Cells) -> bool:
    if cells and isinstance(cells[0], str) and FENCE.fullmatch(cells[0]):
        cells = cells[1:]
    return any(map(_filled, cells))


class Delimited(_Sheet):
    kind = "CSV"

    def _cells(self) -> Iterator[tuple[int, Cells]]:
        csv.field_size_limit(MAX_ROW_BYTES)
        with opened(self.path, self.name, self.faults) as file:
            text = decoded(file)
            lines = iter(lambda: text.readline(MAX_ROW_BYTES + 1), "")
            top = list(islice(lines, _ROWS_ABOVE_HEADER))
            delimiter = max(",;\t|", key=lambda mark: self._best_header(_split(top, mark))[0])
            starts = _split(top, delimiter)
            names = starts[self._best_header(starts)[1]][1:] if starts else []
            # Where the header has a space after every delimiter, that space is not text.
            spaced = bool(names) and all(name.startswith(" ") for name in names)
            yield from self._parsed(chain(top, lines), delimiter, spaced)

    def _parsed(
        self, lines: Iterator[str], delimiter: str, spaced: bool
    ) -> Iterator[tuple[int, Cells]]:
        of_row: list[str] = []
        width = 0

        def kept() -> Iterator[str]:
            for line in lines:
                of_row.append(line)
                yield line

        reader = csv.reader(kept(), delimiter=delimiter, skipinitialspace=spaced, strict=True)
        while True:
            of_row.clear()
            place = reader.line_num + 1
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                unclosed = "end of data" in str(error)
                cause = "a quote is never closed" if unclosed else f"it is not CSV ({error})"
                # A quote left open higher up swallows whole rows, line ends and all.
                swallowed = sum(line.count(delimiter) + 1 >= width for line in of_row[1:])
                is_one_row = 2 * swallowed <= len(of_row)
                last = unclosed and is_one_row and not of_row[-1].endswith("\n")
                (self.faults.cut_short if last else self.faults.bad)(
                    self.where(place), BadRow(cause, rows=1 + swallowed)
                )
                continue
            if self.faults.live and len(cells) < width and not of_row[-1].endswith("\n"):
                self.faults.cut_short(self.where(place), BadRow("it stops short"))
            else:
                width = len(cells)
                yield place, cells


def _split(lines: Iterable[str], delimiter: str) -> list[list[str]]:
    return list(csv.reader((line[:20_000] for line in lines), delimiter=delimiter))


class Workbook(_Sheet):
    kind = "xlsx"
    place_word = "row"

    def _cells(self) -> Iterator[tuple[int, Cells]]:
        import openpyxl

        try:
            with self.path.open("rb") as file:
                with warnings.catch_warnings(action="ignore"):  # About styles and extensions.
                    book = openpyxl.load_workbook(file, read_only=True, data_only=True)
                sheet = max(book.worksheets, key=self._fit)
                yield from enumerate(sheet.iter_rows(values_only=True), 1)
        except _DAMAGED_WORKBOOK as error:
            raise BadInput(
                f"{self.name} is not a readable xlsx workbook. Unzip it if it is an archive, or "
                "save it again as xlsx or CSV."
            ) from error

    def _fit(self, sheet: Any) -> tuple[int, bool]:
        sheet.reset_dimensions()  # Some programs record the wrong size.
        rows = list(islice(sheet.iter_rows(values_only=True), _ROWS_ABOVE_HEADER))
        return self._best_header(rows)[0]
