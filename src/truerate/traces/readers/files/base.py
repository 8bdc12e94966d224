"""What every kind of file offers: its rows, each with its place."""

import gzip
import io
import json
import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO, Any, ClassVar, NamedTuple, cast

from truerate.errors import BadInput
from truerate.traces.faults import MEGABYTE, BadRow, CutOff, Faults, json_text
from truerate.traces.readers.field_names import Record

# Text copied from a chat or a web page comes between Markdown fences, which are no rows.
FENCE = re.compile(r"\s*(?:`{3,}|~{3,})\w*[ \t\r]*(?:\n|\Z)")
_MAX_UNZIPPED_BYTES = 500 * MEGABYTE


class Skimmed(NamedTuple):
    """A few fields of many rows."""

    places: Sequence[int]
    columns: list[list[Any]]
    # Each row in a form that is equal for exact repeats. May be empty when every row has an id.
    rows: Sequence[bytes]


@dataclass(frozen=True)
class RowFile(ABC):
    path: Path
    # As the user knows it: a file from S3 is read from a copy.
    name: str
    faults: Faults
    # Names that the user asked for, which help to find a header or the columns.
    expected: frozenset[str] = field(default=frozenset(), kw_only=True)
    # Its path inside the source's folder. A table in memory and a platform have none.
    source_file: str | None = field(default=None, kw_only=True)

    kind: ClassVar[str]
    place_word: ClassVar[str] = "line"

    @abstractmethod
    def rows(self) -> Iterator[tuple[int, Record]]:
        """Places rise through the file."""

    def rows_at(self, places: Collection[int]) -> Iterator[tuple[int, Record]]:
        return islice((row for row in self.rows() if row[0] in places), len(places))

    def skim(self, keys: Sequence[str]) -> Iterator[Skimmed]:
        """The named keys of every row, the id's first, without the cost of reading the rest."""
        rows = self.rows()
        while batch := list(islice(rows, 256)):
            yield skimmed(batch, keys)

    def notes(self) -> list[str]:
        """What the file holds beside the rows that are read."""
        return []

    def source_file_at(self, place: int) -> str | None:
        return self.source_file

    def where(self, place: int) -> str:
        return f"{self.name}, {self.place_word} {place}"


def skimmed(rows: Sequence[tuple[int, Record]], keys: Sequence[str]) -> Skimmed:
    columns = [[row.get(key) for _, row in rows] for key in keys]
    return Skimmed([place for place, _ in rows], columns, [_as_bytes(row) for _, row in rows])


def _as_bytes(row: Record) -> bytes:
    try:
        return json_text(row).encode()
    except BadRow:
        return b""  # Reported if the row is drawn.


@contextmanager
def opened(path: Path, name: str, faults: Faults, buffer: int = 1 << 20) -> Iterator[IO[bytes]]:
    """The file's bytes, unzipped."""
    try:
        with path.open("rb", buffering=buffer) as file:
            if file.peek(2)[:2] == b"\x1f\x8b":  # type: ignore[attr-defined]
                yield io.BufferedReader(cast(io.RawIOBase, _Unzipped(file, name, faults)), 1 << 20)
            else:
                yield file
    except UnicodeError:
        raise BadInput(
            f"{name} is not UTF-8 text. Save it again as UTF-8 (in a spreadsheet, as "
            '"CSV UTF-8" or as xlsx).'
        ) from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise BadInput(f"{name} is a damaged gzip file: {error}.") from None
    except OSError as error:
        raise BadInput(f"Cannot read {name}: {error.strerror or error}.") from None


def refuse_huge(name: str, unzipped_bytes: int, remedy: str) -> None:
    """A zip file declares its sizes, so one that would fill the memory is refused unread."""
    if unzipped_bytes > _MAX_UNZIPPED_BYTES:
        raise BadInput(
            f"{name} unzips to {unzipped_bytes // MEGABYTE:,} MB, and the limit is "
            f"{_MAX_UNZIPPED_BYTES // MEGABYTE} MB. {remedy}"
        )


def decoded(file: IO[bytes]) -> io.TextIOWrapper:
    encoding = json.detect_encoding(cast(io.BufferedReader, file).peek(4)[:4])
    return io.TextIOWrapper(file, encoding=encoding)


class _Unzipped(io.RawIOBase):
    """Gives all that there is of a gzip file that stops short, as one still being written does."""

    def __init__(self, file: IO[bytes], name: str, faults: Faults) -> None:
        self._file, self._name, self._faults = gzip.GzipFile(fileobj=file), name, faults

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._file.readinto1(buffer)
        except EOFError:
            self._faults.cut_short(self._name, CutOff("the gzip file stops before its end"))
            return 0
