"""The views over the Parquet tables, for queries here and for dashboards."""

import glob
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from truerate import sql
from truerate.steps import advise, step
from truerate.store.table import Table

Tables = Mapping[str, Table[Any]]

VIEWS_FILE = "truerate.duckdb"
# Quotes and comments are matched only to be passed over: a path may hold {client} or $mode.
_NAMED = re.compile(
    r"""'[^']*'|"[^"]*"|--.*|\{(?P<stored>stored\.)?(?P<name>\w+)\}|\$(?P<parameter>\w+)"""
)

# DuckDB would otherwise download an extension for a query that mentions one.
OFFLINE: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}


def literal(text: str | Path) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def parquet_files(paths: Iterable[Path]) -> str:
    """SQL that reads exactly these files, whatever characters their folders hold."""
    return _read_parquet(_patterns(paths))


def distinct_rows(table: Table[Any], paths: Iterable[Path]) -> str:
    return _distinct_rows(table, _patterns(paths))


def _patterns(paths: Iterable[Path]) -> list[str]:
    return [glob.escape(str(path)) for path in paths]


def _distinct_rows(table: Table[Any], patterns: Sequence[str]) -> str:
    key = table.key
    if not table.whole_batches:
        distinct = f"DISTINCT ON ({', '.join(key)})" if key else ""
        return f"SELECT {distinct} * FROM {_read_parquet(patterns)}"
    # DISTINCT ON would hold every row's text in memory, even to show ten. Taking each batch from
    # its newest file streams. The files are listed twice, and `newest` has to come first: a merged
    # file that appears between the listings is then ignored, and not chosen and found missing.
    # tests/store/test_views.py forces that race, so a DuckDB that lists in another order fails it.
    files = _read_parquet(patterns, ", filename = true")
    # Passing through one list tells the planner that `newest` is the small side of the join.
    return f"""SELECT batches.* EXCLUDE (filename) FROM (
            SELECT unnest(list(batch)) AS {key[0]}, unnest(list(file)) AS filename FROM (
                SELECT {key[0]} AS batch, max(filename) AS file
                FROM (SELECT DISTINCT {key[0]}, filename FROM {files}) GROUP BY 1
            )
        ) AS newest JOIN {files} AS batches USING ({key[0]}, filename)"""


def expand(text: str, data_dir: Path, tables: Tables) -> str:
    """Replace each `{stored.table}` and `{view}` with its query."""

    def subquery(match: re.Match[str]) -> str:
        stored, name = match.group("stored", "name")
        if not name:
            return match[0]
        if not stored:
            return f"({expand(sql.views()[name], data_dir, tables)}\n)"
        folder = glob.escape(str(data_dir / "tables" / name))
        return f"({_distinct_rows(tables[name], [f'{folder}/*.parquet'])})"

    return _NAMED.sub(subquery, text)


@lru_cache(maxsize=256)
def tables_read(text: str) -> tuple[str, ...]:
    found: set[str] = set()
    for stored, name, _ in _NAMED.findall(text):
        if name:
            found.update([name] if stored else tables_read(sql.views()[name]))
    return tuple(sorted(found))


def parameters_in(text: str) -> set[str]:
    return {parameter for *_, parameter in _NAMED.findall(text) if parameter}


def views_file(data_dir: Path, tables: Tables) -> bytes:
    # DuckDB cannot write a database in a folder with a question mark in its name.
    with TemporaryDirectory() as folder:
        _write_views(Path(folder) / VIEWS_FILE, data_dir, tables)
        return (Path(folder) / VIEWS_FILE).read_bytes()


def _write_views(path: Path, data_dir: Path, tables: Tables) -> None:
    # Views need absolute paths, so a copy of this file would silently read the original's data.
    moved = str(advise(f"This file was made for {data_dir}.", step("status").to("point it here")))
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
                rows = expand(f"{{{name}}}", data_dir, tables)
                connection.execute(
                    f"CREATE VIEW views.{name} AS SELECT * FROM {rows} WHERE ({in_place})"
                )
        connection.execute("COMMIT")


def _read_parquet(patterns: Iterable[str], options: str = "") -> str:
    # A folder named a=b on the way to the project must not turn into a column.
    files = ", ".join(map(literal, patterns))
    return f"read_parquet([{files}], hive_partitioning = false{options})"
