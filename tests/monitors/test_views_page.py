import re
from pathlib import Path

import duckdb

from truerate.exchange.text_columns import TEXT_FREE
from truerate.projects.schema import SCHEMA
from truerate.store import Store

PAGE = (Path(__file__).parents[2] / "docs/views.md").read_text()


def names(text):
    return set(re.findall(r"`(\w+)`", text))


def section(heading):
    return re.search(rf"^{heading}\n(.*?)(?=^#|\Z)", PAGE, re.M | re.S)[1]


def in_table(text):
    return names(" ".join(re.findall(r"^\|([^|]*)\|", text, re.M)))


def columns_of_views(tmp_path):
    folder = Store(tmp_path / "data", SCHEMA).open().folder
    with duckdb.connect(folder / "truerate.duckdb", read_only=True) as views:
        return {
            view: {row[0]: row[1] for row in views.execute(f"DESCRIBE {view}").fetchall()}
            for (view,) in views.execute("SHOW TABLES").fetchall()
        }


def test_every_view_and_column_is_documented_and_nothing_else(tmp_path):
    views = columns_of_views(tmp_path)
    assert set(re.findall(r"^### (\w+)$", PAGE, re.M)) == set(views)
    for view, columns in views.items():
        text = section(f"### {view}")
        shared = names(re.search(r"^Shared: ([^.]*)", text, re.M)[1])
        assert shared <= in_table(section("## Shared columns")), view
        assert shared | in_table(text) == set(columns), view


def test_the_page_lists_the_columns_that_an_export_leaves_out(tmp_path):
    left_out = {
        name
        for columns in columns_of_views(tmp_path).values()
        for name, kind in columns.items()
        if "VARCHAR" in kind and name not in TEXT_FREE
    }
    assert names(re.search(r"of an export are null:([^.]*)", PAGE)[1]) == left_out


def test_each_example_query_finds_rows_in_the_views_and_in_an_export(daily, bench, tmp_path):
    daily.set(limit=0.05)
    daily.live(0, 30, 10)
    bench.ok("export", tmp_path / "export.duckdb")
    queries = re.findall(r"```sql\n(.*?)```", PAGE, re.S)
    assert queries
    for path in (bench.root / "data/truerate.duckdb", tmp_path / "export.duckdb"):
        with duckdb.connect(path, read_only=True) as database:
            for query in queries:
                assert database.execute(query).fetchall(), query
