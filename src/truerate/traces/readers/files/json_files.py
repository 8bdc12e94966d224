"""JSON Lines, and JSON documents of any size."""

import json
import re
from array import array
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, islice
from operator import attrgetter
from typing import IO, Any

import msgspec

from truerate.errors import BadInput
from truerate.traces.faults import MAX_ROW_BYTES, ROW_TOO_LARGE, TOO_DEEP, BadRow
from truerate.traces.readers.field_names import Record
from truerate.traces.readers.files.base import FENCE, RowFile, Skimmed, decoded, opened, skimmed
from truerate.traces.readers.files.documents import rows_of_lists, wrapped_rows
from truerate.traces.readers.files.json_values import (
    LENIENT,
    not_json,
    parse_json,
    with_whole_characters,
)

_BLOCK = 1 << 20
# How much is read at a time around one wanted line.
_NEAR = 1 << 15
_LINES_A_MARK = 64
_NOT_AN_OBJECT = "it is not a JSON object with named fields"


class JsonLines(RowFile):
    kind = "JSON Lines"

    def rows(self) -> Iterator[tuple[int, Record]]:
        for first, lines in self._blocks():
            yield from self._parsed(enumerate(lines, first))

    def rows_at(self, places: Collection[int]) -> Iterator[tuple[int, Record]]:
        """Goes straight to the lines, where an earlier pass has marked the way."""
        numbers, offsets = self._marks
        with opened(self.path, self.name, self.faults, buffer=_NEAR) as file:
            first = 1
            lines: list[bytes] = []
            for place in sorted(places):
                mark = bisect_right(numbers, place) - 1
                if numbers[mark] > first + len(lines):
                    file.seek(offsets[mark])
                    first, lines = numbers[mark], []
                while place >= first + len(lines):
                    first += len(lines)
                    if not (lines := self._block(file, first, _NEAR)):
                        return
                yield from self._parsed(iter([(place, lines[place - first])]))

    def skim(self, keys: Sequence[str]) -> Iterator[Skimmed]:
        slots = {key: f"field{index}" for index, key in enumerate(dict.fromkeys(keys))}
        try:
            partial_row = msgspec.defstruct(
                "PartialRow",
                [(slot, Any, None) for slot in slots.values()],
                rename={slot: key for key, slot in slots.items()},
                gc=False,
            )
        except ValueError:  # It takes no name that JSON would have to escape.
            yield from super().skim(keys)
            return
        decode = msgspec.json.Decoder(partial_row).decode
        for first, lines in self._blocks():
            try:
                parts = list(map(decode, lines))
            except (ValueError, RecursionError):
                slowly = skimmed(list(self._parsed(enumerate(lines, first))), keys)
                yield slowly._replace(rows=[lines[place - first] for place in slowly.places])
            else:
                columns = [list(map(attrgetter(slots[key]), parts)) for key in keys]
                yield Skimmed(range(first, first + len(lines)), columns, lines)

    def _parsed(self, lines: Iterator[tuple[int, bytes]]) -> Iterator[tuple[int, Record]]:
        for place, line in lines:
            if line.isspace():
                continue
            try:
                row = parse_json(line)
            except BadRow as fault:
                if FENCE.fullmatch(line.decode("utf-8-sig", errors="replace")):
                    continue
                report = self.faults.bad if line.endswith(b"\n") else self.faults.cut_short
                report(self.where(place), fault)
                continue
            if type(row) is dict:
                yield place, row
            else:
                self.faults.bad(self.where(place), BadRow(_NOT_AN_OBJECT))

    @cached_property
    def _marks(self) -> tuple["array[int]", "array[int]"]:
        """The numbers of some lines, and where each starts. A gzip file has only its first."""
        return array("q", [1]), array("q", [0])

    def _blocks(self) -> Iterator[tuple[int, list[bytes]]]:
        numbers, offsets = self._marks
        with opened(self.path, self.name, self.faults) as file:
            first, start = 1, 0
            while lines := self._block(file, first, _BLOCK):
                if file.seekable():
                    if first > numbers[-1] or len(numbers) == 1:
                        numbers.extend(range(first, first + len(lines), _LINES_A_MARK))
                        starts = accumulate(map(len, lines), initial=start)
                        offsets.extend(islice(starts, 0, len(lines), _LINES_A_MARK))
                    start = file.tell()
                yield first, lines
                first += len(lines)

    def _block(self, file: IO[bytes], first: int, least: int) -> list[bytes]:
        lines, size = [], 0
        while size < least and (line := file.readline(MAX_ROW_BYTES)):
            size += len(line)
            lines.append(line)
        if size >= MAX_ROW_BYTES and len(lines[-1]) == MAX_ROW_BYTES:
            self.faults.bad(self.where(first + len(lines) - 1), BadRow(ROW_TOO_LARGE))
            while (rest := file.readline(_BLOCK)) and not rest.endswith(b"\n"):
                pass
            lines[-1] = b"\n"
        return lines


class JsonDocument(RowFile):
    """A list of rows, an object that wraps one, or objects one after another."""

    kind = "JSON"
    place_word = "item"

    def rows(self) -> Iterator[tuple[int, Record]]:
        with opened(self.path, self.name, self.faults) as file:
            for place, row in enumerate(_Scanner(decoded(file), self.name).items(self.expected), 1):
                if isinstance(row, dict):
                    yield place, row
                else:
                    self.faults.bad(self.where(place), BadRow(_NOT_AN_OBJECT))


class _Scanner:
    """Takes values from the front of a text, holding little more than one of them at a time."""

    _SPACE = re.compile(r"\s*")

    def __init__(self, file: IO[str], name: str) -> None:
        self._file, self._name = file, name
        self._text, self._at, self._lines_before = "", 0, 0

    def items(self, expected: frozenset[str]) -> Iterator[Any]:
        is_first = True
        while mark := self._next_mark():
            if mark == "[":
                yield from self._list_items()
            elif fence := FENCE.match(self._text, self._at):
                self._at = fence.end()
            else:
                value = self._value()
                rows = wrapped_rows(value)
                if rows is None and is_first and not self._next_mark():
                    rows = rows_of_lists(value, expected, self._name)
                is_first = False
                yield from [value] if rows is None else rows

    def _list_items(self) -> Iterator[Any]:
        self._at += 1
        while self._next_mark() != "]":
            yield self._value()
            mark = self._next_mark()
            if mark == ",":
                self._at += 1
            elif mark != "]":
                cause = "a comma is missing" if mark else "the file stops before its list ends"
                raise self._broken(f"it is not valid JSON ({cause})", self._at)
        self._at += 1

    def _next_mark(self) -> str:
        while True:
            self._at = self._SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _value(self) -> Any:
        while True:
            try:
                value, end = LENIENT.raw_decode(self._text, self._at)
                value = with_whole_characters(value, self._text[self._at : end])
            except json.JSONDecodeError as error:
                at_the_end = error.pos > len(self._text) - 16 or "Unterminated" in error.msg
                if not (at_the_end and self._read_more()):
                    raise self._broken(str(not_json(error)), error.pos) from None
            except RecursionError:
                raise self._broken(TOO_DEEP, self._at) from None
            except UnicodeError:
                raise
            except ValueError:
                raise self._broken("it holds a number with thousands of digits", self._at) from None
            else:
                self._at = end
                return value

    def _read_more(self) -> bool:
        held = len(self._text) - self._at
        if held >= MAX_ROW_BYTES:
            raise self._broken(ROW_TOO_LARGE, self._at)
        more = self._file.read(min(max(_BLOCK, 3 * held), MAX_ROW_BYTES - held))
        if more:
            self._lines_before += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _broken(self, cause: str, at: int) -> BadInput:
        line = self._lines_before + self._text.count("\n", 0, at) + 1
        return BadInput(f"{self._name}, line {line}: {cause}. Mend it, or export the file again.")
