"""Giving the traces of format 1 the marks that tie a chat's rows together."""

from typing import TYPE_CHECKING

import orjson

from truerate.files import move_into_place
from truerate.store.tables.traces import SAMPLED_TRACES, TRACES
from truerate.traces.turns import turn_marks

if TYPE_CHECKING:
    from truerate.store.store import Store


def mark_turns(store: "Store") -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    for file in (*store.files(TRACES), *store.files(SAMPLED_TRACES)):
        with store.scratch() as scratch:
            with (
                pq.ParquetFile(file) as rows,
                pq.ParquetWriter(scratch / "rows", rows.schema_arrow, compression="zstd") as writer,
            ):
                place = rows.schema_arrow.get_field_index("turns")
                for batch in rows.iter_batches(10_000):
                    marks = [
                        content and turn_marks(orjson.loads(content)["messages"])
                        for content in batch["content"].to_pylist()
                    ]
                    writer.write(batch.set_column(place, "turns", pa.array(marks, pa.string())))
            move_into_place(scratch / "rows", file)
