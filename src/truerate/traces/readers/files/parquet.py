"""Parquet files, a batch of rows at a time."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from truerate.errors import BadInput
from truerate.traces.readers.field_names import Record
from truerate.traces.readers.files.base import RowFile, Skimmed

_BATCH_ROWS = 1024


class Parquet(RowFile):
    kind = "Parquet"
    place_word = "row"

    def rows(self) -> Iterator[tuple[int, Record]]:
        with self._opened() as file:
            for first, batch in _batches(file):
                yield from enumerate(records_of(batch), first)

    def rows_at(self, places: Collection[int]) -> Iterator[tuple[int, Record]]:
        wanted = sorted(places)
        with self._opened() as file:
            for first, batch in _batches(file):
                here = wanted[bisect_left(wanted, first) : bisect_left(wanted, first + len(batch))]
                if here:
                    taken = batch.take([place - first for place in here])
                    yield from zip(here, records_of(taken), strict=True)

    def skim(self, keys: Sequence[str]) -> Iterator[Skimmed]:
        with self._opened() as file:
            present = [key for key in dict.fromkeys(keys) if key in file.schema_arrow.names]
            has_ids = keys[0] in present and not any(
                batch.column(0).null_count for batch in file.iter_batches(columns=[keys[0]])
            )
            if has_ids:
                for first, batch in _batches(file, present):
                    columns = [
                        _values(batch.column(key)) if key in present else [None] * len(batch)
                        for key in keys
                    ]
                    yield Skimmed(range(first, first + len(batch)), columns, ())
        if not has_ids:
            yield from super().skim(keys)

    @contextmanager
    def _opened(self) -> Iterator[pq.ParquetFile]:
        try:
            with pq.ParquetFile(self.path, buffer_size=1 << 20, pre_buffer=False) as file:
                yield file
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise BadInput(
                f"{self.name} is not a readable Parquet file. Export it again.",
                excerpt=str(error)[:200],
            ) from None


def _batches(
    file: pq.ParquetFile, columns: list[str] | None = None
) -> Iterator[tuple[int, pa.RecordBatch]]:
    first = 1
    for batch in file.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False):
        yield first, batch
        first += len(batch)


def records_of(batch: pa.RecordBatch) -> list[Record]:
    names = batch.schema.names
    columns = [_values(column) for column in batch.columns]
    return [dict(zip(names, cells, strict=True)) for cells in zip(*columns, strict=True)]


def _values(column: pa.Array) -> list[Any]:
    if pa.types.is_timestamp(column.type):  # Python has no nanoseconds, and Arrow's times are UTC.
        column = column.cast(pa.timestamp("us"), safe=False)
    # Asking for dicts makes Arrow three times slower, even where there is no map.
    has_maps = "map<" in str(column.type)
    values: list[Any] = column.to_pylist(maps_as_pydicts="lossy" if has_maps else None)
    return values
