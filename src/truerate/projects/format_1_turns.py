"""Giving the traces of format 1 the marks that tie a chat's rows together."""

import orjson

from truerate.files import move_into_place
from truerate.samples import SAMPLED_TRACES
from truerate.store import Store
from truerate.traces import TRACES, turn_marks


def mark_turns(store: Store) -> None:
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
