"""A copy of every view that stands alone, for dashboards that cannot reach the data folder."""

import mmap
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from truerate import sql
from truerate.errors import BadInput
from truerate.exchange.text_columns import TEXT_FREE
from truerate.files import move_into_place
from truerate.gitignore import keep_out_of_git
from truerate.project_folder import ProjectFolder
from truerate.projects import refresh_views
from truerate.store import OFFLINE, expand, literal
from truerate.values import now

# The table that marks an export as one, so that nothing else is ever replaced.
MARK = "truerate_export"
DATABASE_SUFFIXES = (".duckdb", ".ddb", ".db")


def export_views(
    project: ProjectFolder, target: Path, *, with_text: bool = False
) -> dict[str, int]:
    """Write a DuckDB file, or for any other name a folder of Parquet. Counts each view's rows."""
    target, store = target.resolve(), project.store
    is_database = target.suffix.lower() in DATABASE_SUFFIXES
    _refuse_to_replace(target, is_database)
    refresh_views(project)
    if with_text:
        keep_out_of_git(target, project.root)
    with (
        store.scratch() as scratch,
        duckdb.connect(config=OFFLINE | {"temp_directory": str(scratch / "spill")}) as connection,
        (_database if is_database else _folder)(connection, target) as write,
    ):
        # All the views then show one moment, and no writer waits while they are copied.
        with store.lock():
            shutil.copytree(store.folder / "tables", scratch / "tables", copy_function=_link)
        write(MARK, f"SELECT TIMESTAMP '{now()}' AS exported_at, {with_text} AS with_text")
        counts = {}
        for name in (name for name in sql.views() if not name.startswith("_")):
            rows = expand(f"SELECT * FROM {{{name}}}", scratch, project.schema.tables)
            counts[name] = write(name, rows if with_text else _without_text(connection, rows))
    return counts


def _link(file: str, link: str) -> None:
    try:
        os.link(file, link)
    except OSError:  # Some mounted volumes have no hard links.
        shutil.copyfile(file, link)


def _without_text(connection: duckdb.DuckDBPyConnection, rows: str) -> str:
    """The columns stay, as nulls, so one query works on the live views and on an export."""
    columns = [
        f'NULL::{kind} AS "{name}"' if "VARCHAR" in kind and name not in TEXT_FREE else f'"{name}"'
        for name, kind, *_ in connection.execute(f"DESCRIBE {rows}").fetchall()
    ]
    return f"SELECT {', '.join(columns)} FROM ({rows})"


Write = Callable[[str, str], int]


@contextmanager
def _database(connection: duckdb.DuckDBPyConnection, target: Path) -> Iterator[Write]:
    with _draft_of(target) as draft:
        # DuckDB 1.x cannot open a file in 2.0's own format.
        connection.execute(f"ATTACH {literal(draft)} AS export (STORAGE_VERSION 'v1.0.0')")
        try:
            yield lambda name, rows: _count(connection, f"CREATE TABLE export.{name} AS {rows}")
        finally:
            connection.execute("DETACH export")


@contextmanager
def _folder(connection: duckdb.DuckDBPyConnection, target: Path) -> Iterator[Write]:
    def write(name: str, rows: str) -> int:
        with _draft_of(target / f"{name}.parquet") as draft:
            options = "FORMAT parquet, COMPRESSION zstd"
            return _count(connection, f"COPY ({rows}) TO {literal(draft)} ({options})")

    yield write


def _count(connection: duckdb.DuckDBPyConnection, statement: str) -> int:
    return int(connection.execute(statement).fetchall()[0][0])


@contextmanager
def _draft_of(target: Path) -> Iterator[Path]:
    """A reader sees the old file or the new one, whole."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield draft
        move_into_place(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def _refuse_to_replace(target: Path, is_database: bool) -> None:
    if not is_database and target.suffix and not target.is_dir():
        raise BadInput(
            f"Cannot export to {target}. Name a file that ends in .duckdb, or a folder (with no "
            "extension) for one Parquet file a view."
        )
    if target.exists() and not (_holds_mark if is_database else _is_free_folder)(target):
        raise BadInput(
            f"{target} exists and is not an earlier export, so it was kept. Choose another name."
        )


def _holds_mark(path: Path) -> bool:
    if not path.is_file() or not path.stat().st_size:
        return False
    # A dashboard may hold the file locked, so DuckDB cannot be asked.
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find(MARK.encode()) >= 0


def _is_free_folder(path: Path) -> bool:
    return (path / f"{MARK}.parquet").exists() or (
        path.is_dir() and not any(path.glob("*.parquet"))
    )
