"""xlsx workbooks, whose table may go on over several tabs."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from truerate.errors import BadInput
from truerate.traces.readers import field_names as names
from truerate.traces.readers.field_names import Record, plain_name
from truerate.traces.readers.files.base import refuse_huge
from truerate.traces.readers.files.tables import ROWS_ABOVE_HEADER, Cells, Sheet, is_row

# openpyxl has no error of its own for this: these come from the zip and XML readers below it.
_DAMAGED = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(LookupError, SyntaxError, TypeError, ValueError),
)
# A place holds the tab's number above the row's.
_ROW_BITS = 24
_CONTENT = frozenset((*names.CONVERSATIONS, *names.INPUTS, *names.OUTPUTS, *names.TRANSCRIPTS))
# How xlsx spells the control characters that XML cannot hold, and the underscore of that spelling.
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff])_")


class _Tab(NamedTuple):
    title: str
    is_shown: bool
    fit: tuple[int, bool]
    header: frozenset[str]


class Workbook(Sheet):
    kind = "xlsx"
    place_word = "row"

    def rows(self) -> Iterator[tuple[int, Record]]:
        titles = self._titles
        with self._opened() as book:
            for number, title in enumerate(titles):
                yield from self._named(enumerate(_cells(book[title]), (number << _ROW_BITS) + 1))

    def where(self, place: int) -> str:
        number, row = divmod(place, 1 << _ROW_BITS)
        if len(self._titles) < 2:
            return super().where(row)
        return f"{self.name}, tab {self._titles[number]!r}, row {row}"

    def notes(self) -> list[str]:
        if len(self._tabs) < 2:
            return []
        note = f"Tabs read from {self.name}: {', '.join(map(repr, self._titles))}."
        if others := [tab.title for tab in self._tabs if tab.title not in self._titles]:
            note += (
                f" Not read, being hidden or having other columns: {', '.join(map(repr, others))}."
                " To read one, save it as a file of its own."
            )
        return [note]

    @cached_property
    def _titles(self) -> list[str]:
        """The tab with the most names that mean something here, and those that go on with it."""
        if not self._tabs:
            return []
        best = max(self._tabs, key=lambda tab: (tab.is_shown and tab.fit[0] > 0, tab.fit))
        telling = _CONTENT | self.expected
        if telling.isdisjoint(best.header):
            telling = best.header
        return [
            tab.title
            for tab in self._tabs
            if tab is best or (tab.is_shown and tab.header & telling == best.header & telling)
        ]

    @cached_property
    def _tabs(self) -> list[_Tab]:
        """Those that hold anything."""
        tabs = []
        with self._opened() as book:
            for sheet in book.worksheets:
                if top := list(islice(filter(is_row, _cells(sheet)), ROWS_ABOVE_HEADER)):
                    fit, at = self._best_header(top)
                    header = frozenset(plain_name(str(cell)[:80]) for cell in top[at] if cell)
                    tabs.append(_Tab(sheet.title, sheet.sheet_state == "visible", fit, header))
        return tabs

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        import openpyxl

        try:
            with self.path.open("rb") as file:
                size = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
                refuse_huge(self.name, size, "Save it as CSV, which is read a row at a time.")
                with warnings.catch_warnings(action="ignore"):  # About styles and extensions.
                    book = openpyxl.load_workbook(file, read_only=True, data_only=True)
                yield book
        except BadInput:  # It is a ValueError too.
            raise
        except _DAMAGED as error:
            raise BadInput(
                f"{self.name} is not a readable xlsx workbook. Unzip it if it is an archive, or "
                "save it again as xlsx or CSV."
            ) from error


def _cells(sheet: Any) -> Iterator[Cells]:
    sheet.reset_dimensions()  # Some programs record the wrong size.
    for cells in sheet.iter_rows(values_only=True):
        yield [_unescaped(cell) if type(cell) is str else cell for cell in cells]


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
