"""Bringing data that was stored in format 1 up to date."""

import orjson

from truerate import sql
from truerate.estimates import ESTIMATES
from truerate.files import move_into_place
from truerate.projects.format_1_queue import keep_queue_places
from truerate.samples import SAMPLED_TRACES
from truerate.store import Store
from truerate.traces import TRACES, copy_key, turn_marks
from truerate.validation import FINAL_TESTS


def to_format_2(store: Store) -> None:
    """Its new columns take their defaults."""
    keep_queue_places(store)
    mark_turns(store)
    left_out = dict(store.tuples(sql.query("conflicts_left_out")))
    counts = "coalesce(map($ids::VARCHAR[], $counts::BIGINT[])[final_test_id], 0)"
    store.rewrite(
        FINAL_TESTS,
        f"* REPLACE ({counts} AS conflicts_left_out)",
        "conflicts_left_out IS NULL",
        ids=list(left_out),
        counts=list(left_out.values()),
    )
    overridden = (
        "final_test_id IN (SELECT final_test_id FROM {final_tests} WHERE below_minimum_allowed)"
    )
    allowed = f"* REPLACE (coalesce({overridden}, false) AS below_minimum_allowed)"
    store.rewrite(ESTIMATES, allowed, overridden)


def mark_turns(store: Store) -> None:
    """Gives each trace the marks that tie a chat's rows together."""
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
