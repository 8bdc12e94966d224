"""Putting a source's rows in a seeded order, having read only their ids and times."""

import hashlib
from array import array
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import compress, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from truerate.errors import BadInput
from truerate.traces.readers.field_names import Record, id_text, value_at
from truerate.traces.readers.files.base import Skimmed, skimmed
from truerate.traces.readers.intake import Gatherer
from truerate.traces.readers.layout import Path
from truerate.traces.readers.times import naive_utc
from truerate.traces.readers.trace_files import TraceFile
from truerate.wording import counted

Window = tuple[datetime, datetime]
_PLACE_BITS = 40
# Enough rows of one id to notice that they differ, without loading a whole file that shares one.
_ROWS_PER_ID = 64


class NoTimes(BadInput):
    """A window was asked of a source in which no trace has a time."""


class Ranking:
    """Every trace has a rank from a hash of the seed and its id, and a sample is the first N.

    So a sample does not depend on the order of rows, a smaller one lies within a larger one, and a
    late trace displaces at most one other.
    """

    def __init__(
        self, files: Sequence[TraceFile], gatherer: Gatherer, seed: str, window: Window | None
    ) -> None:
        self._files, self._gatherer = files, gatherer
        self._window = window and (naive_utc(window[0]), naive_utc(window[1]))
        self._salt = hashlib.sha256(seed.encode()).digest()[:16]
        self._timed = self._untimed = 0
        keys, places, unnamed = bytearray(), array("q"), bytearray()
        for index, file in enumerate(files):
            for batch in self._in_window(file):
                ids = [id_text(value) for value in batch.columns[0]]
                keys += self._hashes(ids, batch.rows)
                unnamed += bytes([name is None for name in ids])
                offset = index << _PLACE_BITS
                places.frombytes((np.array(batch.places, np.int64) + offset).tobytes())
        if self._untimed and not self._timed:
            raise NoTimes(
                f"No trace in {files[0].file.name} has a time, so none can be placed in a window. "
                "Name the field that holds it: `time` under [fields] in truerate.toml."
            )
        self._keys = np.frombuffer(keys, "<u8")
        self._places = np.frombuffer(places, np.int64)
        _part_repeats(self._keys, np.frombuffer(unnamed, np.bool_))
        ranked = np.sort(self._keys)
        self._ranked = ranked[np.concatenate(([True], ranked[1:] != ranked[:-1]))[: len(ranked)]]

    def __len__(self) -> int:
        return len(self._ranked)

    def notes(self) -> list[str]:
        untimed = counted(self._untimed, "row")
        return [f"Left out {untimed} with no time, which no window holds."] if self._untimed else []

    def rows(self, start: int, stop: int) -> list[list[tuple[TraceFile, int, Record]]]:
        """The rows of each trace with a rank in this range, in order of rank."""
        ranked = self._ranked[start:stop]
        chosen = np.flatnonzero((self._keys >= ranked[0]) & (self._keys <= ranked[-1]))
        by_key: dict[int, list[int]] = {key: [] for key in ranked.tolist()}
        for key, at in zip(self._keys[chosen].tolist(), self._places[chosen].tolist(), strict=True):
            if len(by_key[key]) < _ROWS_PER_ID:
                by_key[key].append(at)
        wanted = np.array([at for places in by_key.values() for at in places])
        read = {at: row for at, *row in self._read(wanted)}
        return [[tuple(read[at]) for at in places if at in read] for places in by_key.values()]  # type: ignore[misc]

    def all_rows(self) -> Iterator[tuple[TraceFile, int, Record]]:
        return ((file, place, row) for _, file, place, row in self._read(self._places))

    def _read(self, wanted: NDArray[np.int64]) -> Iterator[tuple[int, TraceFile, int, Record]]:
        wanted = np.sort(wanted)
        indexes, starts = np.unique(wanted >> _PLACE_BITS, return_index=True)
        for index, here in zip(indexes.tolist(), np.split(wanted, starts)[1:], strict=True):
            file, offset = self._files[index], index << _PLACE_BITS
            passed_over = file.passed_over
            for place, row in file.rows_at(set((here - offset).tolist())):
                yield offset + place, file, place, row
            file.passed_over = passed_over

    def _hashes(self, ids: list[str | None], rows: Sequence[bytes]) -> bytes:
        salt, sha256 = self._salt, hashlib.sha256
        if None in ids:
            rows = rows or [b""] * len(ids)
            texts = [n.encode() if n else row.strip() for n, row in zip(ids, rows, strict=True)]
        else:
            texts = list(map(str.encode, ids))  # type: ignore[arg-type]
        return b"".join([sha256(salt + text).digest()[:8] for text in texts])

    def _in_window(self, file: TraceFile) -> Iterator[Skimmed]:
        for batch in self._ids_and_times(file):
            if self._window is None:
                yield batch
                continue
            start, end = self._window
            times = list(map(self._gatherer.clock(file).read, batch.columns[1], batch.places))
            untimed = times.count(None)
            self._untimed += untimed
            self._timed += len(times) - untimed
            inside = [time is not None and start <= time < end for time in times]
            places, ids, rows = (
                list(compress(values, inside))
                for values in (batch.places, batch.columns[0], batch.rows)
            )
            yield Skimmed(places, [ids], rows)  # type: ignore[arg-type]

    def _ids_and_times(self, file: TraceFile) -> Iterator[Skimmed]:
        layouts = self._gatherer.layouts
        shapes = {(layout.id, layout.time) for layout in map(layouts.of, file.head())}
        file.passed_over = 0
        if file.format.plain is None and len(shapes) == 1:
            yield from self._skimmed(file, *shapes.pop())
            return
        rows = file.rows()
        while batch := list(islice(rows, 256)):
            yield self._read_whole(batch)

    def _skimmed(
        self, file: TraceFile, id_at: Path | None, time_at: Path | None
    ) -> Iterator[Skimmed]:
        paths = [id_at or ("id",), *([time_at or ("time",)] if self._window else [])]
        untimed: set[int] = set()
        for batch in file.file.skim([path[0] for path in paths]):
            columns = [
                _inside(values, path) for values, path in zip(batch.columns, paths, strict=True)
            ]
            if self._window and None in columns[1]:
                # These rows may keep their time under another name than the file's first rows do.
                timed = [value is not None for value in columns[1]]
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
            yield self._read_whole(rest)

    def _read_whole(self, rows: list[tuple[int, Record]]) -> Skimmed:
        ids, times = [], []
        for _, row in rows:
            layout = self._gatherer.notice(row)
            ids.append(value_at(row, layout.id) if layout.id else None)
            times.append(value_at(row, layout.time) if layout.time else None)
        whole = () if all(map(id_text, ids)) else skimmed(rows, ()).rows
        return Skimmed([place for place, _ in rows], [ids, times], whole)


def _inside(values: list[Any], path: Path) -> list[Any]:
    return values if len(path) == 1 else [value_at({path[0]: value}, path) for value in values]


def _part_repeats(keys: NDArray[np.uint64], unnamed: NDArray[np.bool_]) -> None:
    """Gives the second and later copies of a row with no id ranks of their own."""
    ordered = keys[unnamed]
    ordered.sort()
    repeated = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
    del ordered
    if not len(repeated):
        return
    nearest = repeated[np.searchsorted(repeated, keys).clip(max=len(repeated) - 1)]
    at = np.flatnonzero(unnamed & (nearest == keys))
    at = at[np.argsort(keys[at], kind="stable")]
    same = keys[at]
    copy = (np.arange(len(at)) - np.searchsorted(same, same)).astype(np.uint64)
    # SplitMix64 (Steele, Lea and Flood, 2014), seeded with the row's hash.
    mixed = same + copy * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    keys[at] = np.where(copy == 0, same, mixed)
