"""The views over the Parquet tables, for queries here and for dashboards."""

import glob
import re
from collections.abc import Iterable
from pathlib import Path

import duckdb

from truerate import sql
from truerate.store.tables import TABLES

VIEWS_FILE = "truerate.duckdb"
_PLACEHOLDER = re.compile(r"\{(stored\.)?(\w+)\}")

# DuckDB would otherwise download an extension for a query that mentions one.
OFFLINE: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}


def literal(text: str | Path) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def parquet_files(paths: Iterable[Path]) -> str:
    """SQL that reads exactly these files, whatever characters their folders hold."""
    return _read_parquet(glob.escape(str(path)) for path in paths)


def distinct_rows(table: str, source: str) -> str:
    key = ", ".join(TABLES[table].key)
    return f"SELECT DISTINCT ON ({key}) * FROM {source}" if key else f"SELECT * FROM {source}"


def expand(text: str, data_dir: Path) -> str:
    """Replace each `{stored.table}` and `{view}` with its query."""

    def subquery(match: re.Match[str]) -> str:
        stored, name = match.groups()
        if not stored:
            return f"({expand(sql.views()[name], data_dir)}\n)"
        folder = glob.escape(str(data_dir / "tables" / name))
        return f"({distinct_rows(name, _read_parquet([f'{folder}/*.parquet']))})"

    return _PLACEHOLDER.sub(subquery, text)


def write_views_file(path: Path, data_dir: Path) -> None:
    # Views need absolute paths, so a copy of this file would silently read the original's data.
    moved = f"This file was made for {data_dir}. To point it here, run: truerate status"
    in_place = f"""
        SELECT CASE WHEN bool_or(path = {literal(data_dir / VIEWS_FILE)}
                                 OR NOT regexp_matches(path, '^(/|[A-Za-z]:)'))
               THEN true ELSE error({literal(moved)}) END
        FROM duckdb_databases() WHERE path LIKE '%{VIEWS_FILE}'"""
    with duckdb.connect(config=OFFLINE) as connection:
        # DuckDB 1.x cannot open a file in 2.0's own format.
        connection.execute(f"ATTACH {literal(path)} AS views (STORAGE_VERSION 'v1.0.0')")
        connection.execute("BEGIN")
        for name in sql.views():
            if not name.startswith("_"):
                rows = expand(f"{{{name}}}", data_dir)
                connection.execute(
                    f"CREATE VIEW views.{name} AS SELECT * FROM {rows} WHERE ({in_place})"
                )
        connection.execute("COMMIT")


def _read_parquet(patterns: Iterable[str]) -> str:
    # A folder named a=b on the way to the project must not turn into a column.
    return f"read_parquet([{', '.join(map(literal, patterns))}], hive_partitioning = false)"
