"""The data folder: immutable Parquet files, read through DuckDB.

No process keeps a database file open for writing, so a dashboard never blocks a run.
"""

import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import duckdb
from filelock import BaseFileLock, FileLock

from truerate import sql
from truerate.files import move_into_place, read_text, write_text
from truerate.gitignore import ignore_in
from truerate.store.answers import Answers
from truerate.store.compaction import files_to_merge, replacing
from truerate.store.data_format import record_format, stored_format
from truerate.store.scratch import scratch_folder
from truerate.store.table import Row, Table
from truerate.store.views import (
    OFFLINE,
    VIEWS_FILE,
    distinct_rows,
    expand,
    parameters_in,
    parquet_files,
    views_file,
)
from truerate.values import Frozen, digest

Read = TypeVar("Read")

ROWS_A_GROUP = 10_000
# A scan holds whole groups in memory, and a large sample is scanned many times while it is judged.
ROWS_A_BATCH_GROUP = 2048
# Fewer, since a row takes far more memory as Python objects.
_ROWS_FROM_PYTHON = 2_500
_READ_ATTEMPTS = 4
# A glob that matches nothing is an error, so each table keeps one file with no rows.
_EMPTY_FILE = "_empty.parquet"
_STAMP_FILE = "truerate.views"
_OWN_FILES = ("tables/", "cache/", "scratch/", "locks/", "prefect/", "truerate.*")


@dataclass(frozen=True, eq=False)
class Schema:
    tables: Mapping[str, Table[Any]]
    # Step N takes format N to N + 1, most often with Store.rewrite. A crash repeats the step, so
    # it must be safe to run twice. By then each table has today's columns, with their defaults.
    migrations: Sequence[Callable[["Store"], None]]

    @property
    def format(self) -> int:
        return len(self.migrations) + 1


class Store:
    """Queries name a table as `{stored.NAME}`, a view as `{NAME}` and a parameter as `$name`."""

    def __init__(self, folder: Path, schema: Schema, seed: int = 0) -> None:
        self.folder, self.schema = folder, schema
        # The project's, for migrations.
        self.seed = seed
        self._answers = Answers(folder / "tables")
        self._database = duckdb.connect(
            config=OFFLINE
            | {
                # `rewrite` replaces a file under the same name, which the cache can miss.
                "enable_external_file_cache": False,
                "preserve_insertion_order": False,
                "temp_directory": str(folder / "scratch" / f"spill-{uuid.uuid4().hex}"),
            }
        )

    def open(self) -> "Store":
        """Make the folder, or bring it up to date, if it needs that."""
        if not self._is_ready():
            self._prepare()
        return self

    def lock(self, name: str = "write") -> BaseFileLock:
        """Hold it from reading a state to writing what follows from it. A thread may re-enter."""
        return FileLock(self.folder / "locks" / name, is_singleton=True)

    def scratch(self) -> AbstractContextManager[Path]:
        return scratch_folder(self.folder / "scratch")

    # Reading

    def tuples(self, query: str, **parameters: Any) -> list[tuple[Any, ...]]:
        return self._answers.to(query, parameters, lambda: self._fetch(query, parameters)[1])

    def value(self, query: str, **parameters: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.tuples(query, **parameters)
        return rows[0][0] if rows else None

    def rows(self, model: type[Row], query: str, **parameters: Any) -> list[Row]:
        def ask() -> list[Row]:
            names, rows = self._fetch(query, parameters)
            return [model.model_validate(dict(zip(names, row, strict=True))) for row in rows]

        return self._answers.to(query, (model, parameters), ask)

    def find(self, table: Table[Row], order_by: str = "", **equal: Any) -> list[Row]:
        """The table's rows whose columns equal these values."""
        conditions = " AND ".join(f"{column} = ${column}" for column in equal) or "true"
        order = f"ORDER BY {order_by}" if order_by else ""
        query = f"SELECT * FROM {{stored.{table.name}}} WHERE {conditions} {order}"
        return self.rows(table.row, query, **equal)

    def stream(self, query: str, **parameters: Any) -> Iterator[dict[str, Any]]:
        """The whole result waits in DuckDB's memory. For one of any size, use `copy_to`."""
        with self._database.cursor() as cursor:
            # Every file is read now: a merge may delete one while the caller works.
            found = self._retried(
                lambda text, used: cursor.sql(text, params=used).materialize(), query, parameters
            )
            names = found.columns
            yield from (dict(zip(names, row, strict=True)) for row in found.iter_rows(500))

    # Writing

    def append(self, table: Table[Row], rows: Iterable[Row]) -> None:
        """All of the rows are stored, or none."""
        with self.scratch() as scratch:
            if self.stage(table, rows, scratch / "rows"):
                self.publish(table, scratch / "rows")

    def append_query(self, table: Table[Any], query: str, **parameters: Any) -> int:
        """Store a query's rows without passing them through Python, and count them."""
        columns = ", ".join(f'"{name}"::{kind} AS "{name}"' for name, kind in table.columns.items())
        with self.scratch() as scratch:
            rows = f"SELECT {columns} FROM ({query})"
            group = ROWS_A_BATCH_GROUP if table.whole_batches else ROWS_A_GROUP
            count = self.copy_to(scratch / "rows", rows, group, **parameters)
            if count:
                self.publish(table, scratch / "rows")
        return count

    def stage(self, table: Table[Any], rows: Iterable[Frozen], path: Path) -> int:
        """Write rows to a file that no view reads yet, a few at a time, and count them."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        count, remaining = 0, iter(rows)
        with pq.ParquetWriter(path, table.arrow_schema, compression="zstd") as writer:
            while batch := [vars(row) for row in islice(remaining, _ROWS_FROM_PYTHON)]:
                writer.write_batch(pa.RecordBatch.from_pylist(batch, schema=table.arrow_schema))
                count += len(batch)
        return count

    def copy_to(
        self, path: Path, query: str, group: int = ROWS_A_GROUP, /, **parameters: Any
    ) -> int:
        options = f"FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE {group}"
        return int(self.value(f"COPY ({query}\n) TO $to ({options})", to=str(path), **parameters))

    def publish(self, table: Table[Any], staged: Path) -> None:
        with self.lock():
            # Merging comes first: if it fails, the caller's rows are not stored behind an error.
            if table.key:
                self._compact(table)
            self.place(table, staged)

    def place(self, table: Table[Any], staged: Path) -> None:
        name = f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.parquet"
        move_into_place(staged, self.table_folder(table) / name)

    def rewrite(self, table: Table[Any], select: str, where: str, **parameters: Any) -> None:
        """Replace each file that has a row matching `where` with `SELECT <select>` of its rows.

        This is the one exception to append-only, for forgetting text and for migrations.
        """
        with self.lock(), self.scratch() as scratch:
            for file in self.table_folder(table).glob("*.parquet"):
                source = parquet_files([file])
                if self.value(f"SELECT 1 FROM {source} WHERE {where} LIMIT 1", **parameters):
                    self.copy_to(scratch / "rows", f"SELECT {select} FROM {source}", **parameters)
                    move_into_place(scratch / "rows", file)

    def table_folder(self, table: Table[Any]) -> Path:
        return self.folder / "tables" / table.name

    def files(self, table: Table[Any]) -> list[Path]:
        found = self.table_folder(table).glob("*.parquet")
        return sorted(file for file in found if file.name != _EMPTY_FILE)

    def _compact(self, table: Table[Any]) -> None:
        folder = self.table_folder(table)
        if inputs := files_to_merge(folder, self.files(table)):
            with self.scratch() as scratch:
                self.copy_to(scratch / "merged", distinct_rows(table, inputs))
                with replacing(folder, inputs):
                    self.place(table, scratch / "merged")

    def _fetch(
        self, query: str, parameters: Mapping[str, Any]
    ) -> tuple[list[str], list[tuple[Any, ...]]]:
        def read(text: str, used: dict[str, Any]) -> tuple[list[str], list[tuple[Any, ...]]]:
            with self._database.cursor() as cursor:
                cursor.execute(text, used)
                return [column[0] for column in cursor.description], cursor.fetchall()

        return self._retried(read, query, parameters)

    def _retried(
        self, read: Callable[[str, dict[str, Any]], Read], query: str, parameters: Mapping[str, Any]
    ) -> Read:
        def attempt() -> Read:
            text = expand(query, self.folder, self.schema.tables)
            return read(text, {name: parameters[name] for name in parameters_in(text)})

        for _ in range(_READ_ATTEMPTS - 1):
            # Compaction deleted a file between the listing and the read.
            with suppress(duckdb.IOException):
                return attempt()
        return attempt()

    def _stamp(self) -> str:
        columns = {name: table.columns for name, table in self.schema.tables.items()}
        return digest(str(self.folder), sql.views(), columns)

    def _is_ready(self) -> bool:
        """False for a new folder, one that was moved or copied, and one from another release."""
        stamp = self.folder / _STAMP_FILE
        return (
            stored_format(self.folder, self.schema.format) == self.schema.format
            and (self.folder / VIEWS_FILE).exists()
            and stamp.exists()
            and read_text(stamp) == self._stamp()
        )

    def _prepare(self) -> None:
        # Also for a folder that was copied without its hidden files.
        _keep_out_of_git(self.folder)
        with self.lock(), self.scratch() as scratch:
            if self._is_ready():
                return
            for table in self.schema.tables.values():
                self.table_folder(table).mkdir(parents=True, exist_ok=True)
                nulls = ", ".join(f'NULL::{kind} "{name}"' for name, kind in table.columns.items())
                self.copy_to(scratch / "empty", f"SELECT {nulls} LIMIT 0")
                move_into_place(scratch / "empty", self.table_folder(table) / _EMPTY_FILE)
                self._add_new_columns(table, scratch)
            self._migrate()
            (scratch / VIEWS_FILE).write_bytes(views_file(self.folder, self.schema.tables))
            move_into_place(scratch / VIEWS_FILE, self.folder / VIEWS_FILE)
            write_text(self.folder / _STAMP_FILE, self._stamp())

    def _add_new_columns(self, table: Table[Any], scratch: Path) -> None:
        for file in self.files(table):
            rows, fields = parquet_files([file]), table.row.model_fields
            held = {row[0] for row in self.tuples(f"DESCRIBE FROM {rows}")}
            if new := {name: fields[name].default for name in table.columns.keys() - held}:
                columns = ", ".join(
                    f'${name}::{kind} AS "{name}"' if name in new else f'"{name}"'
                    for name, kind in table.columns.items()
                )
                self.copy_to(scratch / "rows", f"SELECT {columns} FROM {rows}", **new)
                move_into_place(scratch / "rows", file)

    def _migrate(self) -> None:
        found = stored_format(self.folder, self.schema.format)
        if found is None:
            record_format(self.folder, self.schema.format)
            return
        for reached, step in enumerate(self.schema.migrations[found - 1 :], start=found + 1):
            step(self)
            record_format(self.folder, reached)


def _keep_out_of_git(folder: Path) -> None:
    """A data/ folder that was here before truerate may hold files that belong in git."""
    is_ours = not folder.exists() or not any(folder.iterdir())
    ignore_in(folder, ["*"] if is_ours else [f"/{name}" for name in _OWN_FILES])
