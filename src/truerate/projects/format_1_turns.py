"""Giving the traces of format 1 the marks that tie a chat's rows together."""

import orjson

from truerate.files import move_into_place
from truerate.samples import SAMPLED_TRACES
from truerate.store import Store
from truerate.traces import TRACES, copy_key, turn_marks


def mark_turns(store: Store) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    for file in (*store.files(TRACES), *store.files(SAMPLED_TRACES)):
        with store.scratch() as scratch:
            with (
                pq.ParquetFile(file) as rows,
                pq.ParquetWriter(scratch / "rows", rows.schema_arrow, compression="zstd") as writer,
            ):
                for batch in rows.iter_batches(10_000):
                    held = [text and orjson.loads(text) for text in batch["content"].to_pylist()]
                    columns = dict(zip(batch.schema.names, batch.columns, strict=True)) | {
                        "turns": [one and turn_marks(one["messages"]) for one in held],
                        "copy_key": [one and copy_key(one) for one in held],
                    }
                    writer.write(pa.record_batch(columns, rows.schema_arrow))
            move_into_place(scratch / "rows", file)
