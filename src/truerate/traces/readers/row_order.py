"""Putting a source's rows in a seeded order, having read only their ids and times."""

import hashlib
from array import array
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from truerate.traces.readers.field_names import Record, id_text
from truerate.traces.readers.files.base import Skimmed
from truerate.traces.readers.skimming import Skimmer
from truerate.traces.readers.trace_files import TraceFile

PlacedRow = tuple[TraceFile, int, Record]
_PLACE_BITS = 40
# Enough rows of one id to notice that they differ, without loading a whole file that shares one.
ROWS_PER_ID = 64


class Ranking:
    """Every trace has a rank from a hash of the seed and its id, and a sample is the first N.

    So a sample does not depend on the order of rows, a smaller one lies within a larger one, and a
    late trace displaces at most one other.
    """

    def __init__(self, files: Sequence[TraceFile], hashed: "_Hashed") -> None:
        self._files = files
        self._keys = np.frombuffer(hashed.keys, "<u8")
        self._places = np.frombuffer(hashed.places, np.int64)
        _part_repeats(self._keys, np.frombuffer(hashed.unnamed, np.bool_))
        ranked = np.sort(self._keys)
        self._ranked = ranked[np.concatenate(([True], ranked[1:] != ranked[:-1]))[: len(ranked)]]

    def __len__(self) -> int:
        return len(self._ranked)

    def places(self, start: int, stop: int) -> list[list[int]]:
        """Where the rows are of each trace with a rank in this range, in order of rank."""
        if not len(ranked := self._ranked[start:stop]):
            return []
        chosen = np.flatnonzero((self._keys >= ranked[0]) & (self._keys <= ranked[-1]))
        by_key: dict[int, list[int]] = {key: [] for key in ranked.tolist()}
        for key, at in zip(self._keys[chosen].tolist(), self._places[chosen].tolist(), strict=True):
            by_key[key].append(at)
        return list(by_key.values())

    def rows(self, start: int, stop: int) -> list[list[PlacedRow]]:
        traces = self.places(start, stop)
        read = placed_rows(self._files, traces)
        return [[read[at] for at in places if at in read] for places in traces]

    def all_rows(self) -> Iterator[PlacedRow]:
        return (row for _, row in _read(self._files, self._places))


def rankings(skimmer: Skimmer, seeds: Sequence[str]) -> list[Ranking]:
    """One for each of the skimmer's windows, by that window's seed."""
    hashed = [_Hashed(seed) for seed in seeds]
    for window, file, batch in skimmer.parts():
        hashed[window].add(file, batch)
    return [Ranking(skimmer.files, one) for one in hashed]


def placed_rows(files: Sequence[TraceFile], traces: Sequence[list[int]]) -> dict[int, PlacedRow]:
    """The rows at these traces' places, from one pass over the files."""
    wanted = [at for places in traces for at in places[:ROWS_PER_ID]]
    return dict(_read(files, np.array(wanted, np.int64)))


def _read(files: Sequence[TraceFile], wanted: NDArray[np.int64]) -> Iterator[tuple[int, PlacedRow]]:
    wanted = np.sort(wanted)
    indexes, starts = np.unique(wanted >> _PLACE_BITS, return_index=True)
    for index, here in zip(indexes.tolist(), np.split(wanted, starts)[1:], strict=True):
        file, offset = files[index], index << _PLACE_BITS
        passed_over = file.passed_over
        for place, row in file.rows_at(set((here - offset).tolist())):
            yield offset + place, (file, place, row)
        file.passed_over = passed_over


class _Hashed:
    def __init__(self, seed: str) -> None:
        self._salt = hashlib.sha256(seed.encode()).digest()[:16]
        self.keys, self.places, self.unnamed = bytearray(), array("q"), bytearray()

    def add(self, file: int, batch: Skimmed) -> None:
        ids = [id_text(value) for value in batch.columns[0]]
        self.keys += self._hashes(ids, batch.rows)
        self.unnamed += bytes([name is None for name in ids])
        self.places.frombytes((np.array(batch.places, np.int64) + (file << _PLACE_BITS)).tobytes())

    def _hashes(self, ids: list[str | None], rows: Sequence[bytes]) -> bytes:
        salt, sha256 = self._salt, hashlib.sha256
        if None in ids:
            rows = rows or [b""] * len(ids)
            texts = [n.encode() if n else row.strip() for n, row in zip(ids, rows, strict=True)]
        else:
            texts = list(map(str.encode, ids))  # type: ignore[arg-type]
        return b"".join([sha256(salt + text).digest()[:8] for text in texts])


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
