"""Writing traces to a Parquet file as they come."""

import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from truerate.traces.model import TRACE_COLUMNS

_ARROW_TYPES = {"VARCHAR": pa.string(), "TIMESTAMP": pa.timestamp("us")}
TRACE_SCHEMA = pa.schema([(name, _ARROW_TYPES[kind]) for name, kind in TRACE_COLUMNS.items()])
# Rows, their table and the table being written are all held at once, at several times this size.
_GROUP_BYTES = 4 << 20


class StagedFile:
    def __init__(self, scratch: Path) -> None:
        self.path = Path(tempfile.mkdtemp(dir=scratch)) / "traces.parquet"
        self.count = 0
        self._rows: list[dict[str, Any]] = []
        self._bytes = 0
        self._writer = pq.ParquetWriter(
            self.path,
            TRACE_SCHEMA,
            compression="lz4",
            use_dictionary=False,
            write_statistics=["trace_id", "time"],
        )
        # Arrow compresses without holding the interpreter's lock, so reading goes on meanwhile.
        self._background = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    def add(self, row: dict[str, Any], size: int) -> None:
        self._rows.append(row)
        self.count += 1
        self._bytes += size + 200
        if self._bytes > _GROUP_BYTES:
            self._flush()

    def close(self) -> None:
        try:
            self._flush()
            if self._writing:
                self._writing.result()
        finally:
            self._background.shutdown()
            self._writer.close()
            # Arrow would keep it, through however long the judging takes.
            pa.default_memory_pool().release_unused()

    def _flush(self) -> None:
        if self._rows:
            table = pa.Table.from_pylist(self._rows, TRACE_SCHEMA)
            self._rows, self._bytes = [], 0
            if self._writing:
                self._writing.result()
            self._writing = self._background.submit(self._writer.write_table, table)
