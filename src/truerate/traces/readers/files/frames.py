"""The rows of a data frame, an Arrow table or any iterable of dicts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, cast

import pyarrow as pa

from truerate.errors import BadInput
from truerate.traces.readers.field_names import Record
from truerate.traces.readers.files.parquet import records_of

_BATCH_ROWS = 10_000


def rows_of(data: Any) -> Iterable[Any]:
    """pandas and Polars can hold any object in a column. Arrow would refuse or garble those."""
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(data).__mro__}
    if ("pandas", "DataFrame") in kinds:
        return _pandas_rows(data)
    if ("polars", "LazyFrame") in kinds:
        return rows_of(data.collect())
    if ("polars", "DataFrame") in kinds:
        return cast(Iterable[Record], data.iter_rows(named=True))
    if hasattr(data, "__arrow_c_stream__") and not any(name == "Series" for _, name in kinds):
        return _arrow_rows(data)
    if isinstance(data, Iterable) and not isinstance(data, Mapping | bytes):
        return data
    raise _not_a_table(data)


def _arrow_rows(table: Any) -> Iterator[Record]:
    try:
        batches = pa.RecordBatchReader.from_stream(table)
    except pa.ArrowInvalid:
        raise _not_a_table(table) from None
    _refuse_repeated(batches.schema.names)
    for batch in batches:
        for start in range(0, len(batch), _BATCH_ROWS):
            yield from records_of(batch.slice(start, _BATCH_ROWS))


def _pandas_rows(frame: Any) -> Iterator[Record]:
    columns = [(_name(label), column) for label, column in frame.items()]
    taken = {name for name, _ in columns}
    for place, label in enumerate(frame.index.names):
        level = frame.index.get_level_values(place).to_series()
        # Whole numbers with no name only count rows, and start again in the next frame.
        counts_rows = label is None and (level.dtype.kind in "iu" or frame.index.nlevels > 1)
        name = "index" if label is None else _name(label)
        if not counts_rows and name not in taken:
            columns.insert(len(columns) - len(taken), (name, level))
    names = [name for name, _ in columns]
    _refuse_repeated(names)
    mended = [_whole_numbers_restored(column) for _, column in columns]
    for start in range(0, len(frame), _BATCH_ROWS):
        cells = [column.iloc[start : start + _BATCH_ROWS].tolist() for column in mended]
        yield from (dict(zip(names, row, strict=True)) for row in zip(*cells, strict=True))


def _name(label: Any) -> str:
    """A column under two headings is named as a nested field is: `scores.human`."""
    parts = label if isinstance(label, tuple) else (label,)
    return ".".join(str(part) for part in parts if str(part))


def _whole_numbers_restored(column: Any) -> Any:
    """One missing value makes pandas hold 4 as 4.0, which a judge would see as other text."""
    if column.dtype == "category":
        column = column.astype(object).infer_objects()
    if str(column.dtype) not in ("float64", "float32") or not column.hasnans:
        return column
    present = column.dropna()
    # From 2**53 up the digits are already lost, and the reader refuses such a float as an id.
    is_whole = ((present % 1 == 0) & (present.abs() < 2**53)).all()
    return column.astype("Int64") if is_whole else column


def _refuse_repeated(names: Iterable[str]) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise BadInput(f"The table has {times} columns named {name!r}. Rename or drop one.")


def _not_a_table(data: Any) -> BadInput:
    return BadInput(
        "Data is a path, a list of dicts, or a table such as a pandas DataFrame. This is of type "
        f"{type(data).__name__}."
    )
