"""Tables as people save them: finding the header, and CSV."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from truerate.errors import BadInput
from truerate.traces.faults import MEGABYTE, BadRow
from truerate.traces.readers.field_names import KNOWN, Record, plain_name
from truerate.traces.readers.files.base import FENCE, RowFile, decoded, opened

Cells = Sequence[Any]
ROWS_ABOVE_HEADER = 30
# Python's CSV reader holds four bytes for each character of a cell.
_MAX_ROW_CHARACTERS = 32 * MEGABYTE


class Sheet(RowFile):
    def _named(self, rows: Iterable[tuple[int, Cells]]) -> Iterator[tuple[int, Record]]:
        filled = ((place, cells) for place, cells in rows if is_row(cells))
        top = list(islice(filled, ROWS_ABOVE_HEADER))
        if not top:
            return
        _, start = self._best_header([cells for _, cells in top])
        header = [
            str(cell).strip() if _filled(cell) else f"column {index}"
            for index, cell in enumerate(top[start][1], 1)
        ]
        has_repeats = len(set(header)) < len(header)
        for place, cells in chain(top[start + 1 :], filled):
            if len(cells) > len(header) and any(map(_filled, cells[len(header) :])):
                cause = f"it has {len(cells)} cells and the header has {len(header)}"
                self.faults.bad(self.where(place), BadRow(f"{cause}; a quote may be missing"))
            elif cells != top[start][1]:  # Files joined end to end repeat their header.
                values = [None if cell == "" else cell for cell in cells]
                values += [None] * (len(header) - len(cells))
                row = dict(zip(header, values, strict=False))
                if has_repeats:
                    self._check_repeats(top[start][0], zip(header, values, strict=False), row)
                yield place, row

    def _best_header(self, rows: Sequence[Cells]) -> tuple[tuple[int, bool], int]:
        """The first row with the most names that mean something here, and how good it is."""
        known = KNOWN | self.expected
        widths = [sum(map(_filled, cells)) for cells in rows]
        scores = []
        for place, (cells, width) in enumerate(zip(rows, widths, strict=True)):
            names = len({plain_name(str(cell)[:80]) for cell in cells} & known)
            # Under a row as wide as its own, one such word is a value, like "question" as a topic.
            is_value = names == 1 and max(widths[:place], default=0) >= width > 2
            scores.append((0 if is_value else names, width > 1))
        best = max(scores, default=(0, False))
        return best, scores.index(best) if scores else 0

    def _check_repeats(self, place: int, cells: Iterable[tuple[str, Any]], row: Record) -> None:
        """pandas writes a column twice if it is also the index. Two that differ are in doubt."""
        for name, cell in cells:
            if cell != row[name]:
                raise BadInput(
                    f"{self.where(place)}: the header has two columns of one name. Rename one.",
                    excerpt=name[:80],
                )


def _filled(cell: Any) -> bool:
    return cell is not None and (not isinstance(cell, str) or bool(cell.strip()))


def is_row(cells: Cells) -> bool:
    if cells and isinstance(cells[0], str) and FENCE.fullmatch(cells[0]):
        cells = cells[1:]
    return any(map(_filled, cells))


class Delimited(Sheet):
    kind = "CSV"

    def rows(self) -> Iterator[tuple[int, Record]]:
        return self._named(self._cells())

    def _cells(self) -> Iterator[tuple[int, Cells]]:
        csv.field_size_limit(_MAX_ROW_CHARACTERS)
        with opened(self.path, self.name, self.faults) as file:
            text = decoded(file)
            lines = iter(lambda: text.readline(_MAX_ROW_CHARACTERS + 1), "")
            top = []
            for line in islice(lines, ROWS_ABOVE_HEADER):
                top.append(line)
                if len(line) > MEGABYTE:  # No title is this long, so the header is above it.
                    break
            delimiter = max(",;\t|", key=lambda mark: self._fit(_split(top, mark)))
            starts = _split(top, delimiter)
            names = starts[self._best_header(starts)[1]][1:] if starts else []
            # Where the header has a space after every delimiter, that space is not text.
            spaced = bool(names) and all(name.startswith(" ") for name in names)
            yield from self._parsed(chain(top, lines), delimiter, spaced)

    def _fit(self, rows: Sequence[Cells]) -> tuple[int, int, int]:
        """Where no name is known, commas in the text must not pass for the delimiter."""
        (names, _), _ = self._best_header(rows)
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        width, rows_as_wide = widths.most_common(1)[0] if widths else (0, 0)
        return names, rows_as_wide, width

    def _parsed(
        self, lines: Iterator[str], delimiter: str, spaced: bool
    ) -> Iterator[tuple[int, Cells]]:
        width = size = swallowed = 0
        line = ""

        def measured() -> Iterator[str]:
            nonlocal line, size, swallowed
            for line in lines:
                # A quote left open higher up swallows whole rows, line ends and all.
                swallowed += size and line.count(delimiter) + 1 >= width
                size += len(line)
                if size > _MAX_ROW_CHARACTERS:
                    raise BadInput(
                        f"{self.where(place)}: it is larger than {_MAX_ROW_CHARACTERS // MEGABYTE} "
                        "MB, the limit for one row of CSV. Look for a quote that is never closed."
                    )
                yield line

        reader = csv.reader(measured(), delimiter=delimiter, skipinitialspace=spaced, strict=True)
        while True:
            size = swallowed = 0
            place = reader.line_num + 1
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                unclosed = "end of data" in str(error)
                cause = "a quote is never closed" if unclosed else f"it is not CSV ({error})"
                is_one_row = 2 * swallowed <= reader.line_num + 1 - place
                last = unclosed and is_one_row and not line.endswith("\n")
                (self.faults.cut_short if last else self.faults.bad)(
                    self.where(place), BadRow(cause, rows=1 + swallowed)
                )
                continue
            if self.faults.live and len(cells) < width and not line.endswith("\n"):
                self.faults.cut_short(self.where(place), BadRow("it stops short"))
            else:
                width = len(cells)
                yield place, cells


def _split(lines: Iterable[str], delimiter: str) -> list[list[str]]:
    return list(csv.reader((line[:20_000] for line in lines), delimiter=delimiter))
