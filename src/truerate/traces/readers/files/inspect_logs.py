"""Inspect's .eval logs: zip files with a JSON file for each sample."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa

from truerate.errors import BadInput
from truerate.traces.faults import BadRow
from truerate.traces.readers.field_names import Record
from truerate.traces.readers.files.base import RowFile, refuse_huge
from truerate.traces.readers.files.documents import inspect_row
from truerate.traces.readers.files.json_values import parse_json

# A run that is still going has only the second.
_HEADERS = ("header.json", "_journal/start.json")
_ZSTANDARD = 93


def is_inspect_log(path: Path) -> bool:
    with suppress(zipfile.BadZipFile, RuntimeError, ValueError), zipfile.ZipFile(path) as archive:
        return not set(archive.namelist()).isdisjoint(_HEADERS)
    return False


class InspectLog(RowFile):
    kind = ".eval"
    place_word = "sample"

    def rows(self) -> Iterator[tuple[int, Record]]:
        try:
            with zipfile.ZipFile(self.path) as archive:
                # A sample that was tried again is written again under its name. The last counts.
                parts = {part.filename: part for part in archive.infolist() if not part.is_dir()}
                header = self._read(archive, next(parts[one] for one in _HEADERS if one in parts))
                samples = (part for name, part in parts.items() if name.startswith("samples/"))
                for place, part in enumerate(samples, 1):
                    yield place, dict(inspect_row(header, self._read(archive, part)))
        except BadInput:  # It is a ValueError too.
            raise
        except (
            *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, BadRow),
            *(LookupError, TypeError, ValueError),
        ) as error:
            raise BadInput(f"{self.name} is not a readable Inspect log. Copy it again.") from error

    def _read(self, archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Any:
        refuse_huge(f"{self.name}: {part.filename}", part.file_size, "Leave that sample out.")
        if part.compress_type != _ZSTANDARD:
            with archive.open(part) as file:
                return parse_json(file.read(part.file_size))
        # Before Python 3.14 zipfile lacks Zstandard, so it hands the bytes as they are to Arrow.
        raw = zipfile.ZipInfo(part.filename)
        raw.header_offset = part.header_offset
        raw.compress_size = raw.file_size = part.compress_size
        with pa.CompressedInputStream(pa.BufferReader(archive.read(raw)), "zstd") as stream:
            text = stream.read(part.file_size)
        if zlib.crc32(text) != part.CRC:
            raise zipfile.BadZipFile(part.filename)
        return parse_json(text)
