import shutil
import subprocess

import duckdb
import pytest

from truerate.errors import BadInput
from truerate.labels import SHOWN_VERDICTS
from truerate.labels.tables import ShownVerdict
from truerate.projects.schema import SCHEMA
from truerate.store import Schema, Store, parquet_files
from truerate.store import store as store_module
from truerate.store.data_format import FORMAT_FILE
from truerate.values import now

from support.model_server import ModelServer
from support.projects import Bench, cli, ids, record, truth, write_jsonl


def shown_verdict(number):
    return ShownVerdict(mode="m", content_hash=str(number), seen_at=now())


def count(store):
    return store.value("SELECT count(*) FROM {stored.sightings}")


@pytest.mark.parametrize(
    ("name", "lookalike"),
    [
        ("it's [1]", "it's 1"),
        ("données *?", "données ab"),
        ("mode=other", "mode=another"),
        ("{labels} $mode", "labels"),
    ],
)
def test_a_folder_may_have_any_name(tmp_path, name, lookalike):
    """Read as a pattern, the name matches its neighbour. Read as a partition, it sets a column."""
    Store(tmp_path / lookalike, SCHEMA).open().append(SHOWN_VERDICTS, [shown_verdict(2)])
    store, row = Store(tmp_path / name, SCHEMA).open(), shown_verdict(1)
    store.append(SHOWN_VERDICTS, [row])
    assert store.find(SHOWN_VERDICTS) == [row]
    files = parquet_files(store.files(SHOWN_VERDICTS))
    assert store.tuples(f"SELECT mode, content_hash FROM {files}") == [("m", "1")]


def test_a_write_that_fails_midway_stores_nothing(tmp_path):
    def rows():
        yield from map(shown_verdict, range(12_000))
        raise BadInput("broken")

    store = Store(tmp_path, SCHEMA).open()
    with pytest.raises(BadInput):
        store.append(SHOWN_VERDICTS, rows())
    assert count(store) == 0
    assert list((tmp_path / "scratch").iterdir()) == []


def test_compaction_keeps_files_few_and_every_count_right(tmp_path):
    store = Store(tmp_path, SCHEMA).open()
    for number in range(1, 101):
        store.append(SHOWN_VERDICTS, [shown_verdict(number)])
        assert count(store) == number
    assert len(store.files(SHOWN_VERDICTS)) < 50


def test_a_copied_project_works_on_its_own_data(bench, tmp_path):
    bench.validate(20, 20)
    copy = shutil.copytree(bench.root, tmp_path / "copy")
    bench.add("b", fails=1, passes=0)
    with (
        duckdb.connect(copy / "data" / "truerate.duckdb", read_only=True) as stale,
        pytest.raises(duckdb.Error, match="truerate status"),
    ):
        stale.sql("SELECT count(*) FROM labels").fetchall()
    counted = cli("sql", "SELECT count(*) n FROM labels", "--project", copy, "--json")
    assert counted.json["rows"] == [{"n": 40}]


def test_a_moved_project_stays_validated(bench, tmp_path):
    bench.validate(20, 20)
    bench.root = bench.root.rename(tmp_path / "moved")
    assert bench.status()["state"] == "validated"
    assert bench.sql("SELECT count(*) FROM verdicts") == [(34,)]


def test_the_data_folder_can_be_elsewhere(bench, tmp_path, monkeypatch):
    monkeypatch.setenv("TRUERATE_DATA_DIR", str(tmp_path / "volume"))
    bench.add(fails=1, passes=1)
    assert bench.sql("SELECT count(*) FROM labels") == [(2,)]
    monkeypatch.delenv("TRUERATE_DATA_DIR")
    assert bench.sql("SELECT count(*) FROM labels") == [(0,)]


@pytest.mark.parametrize("own_files", [[], ["data/prices.csv"]])
def test_git_ignores_the_store_and_none_of_the_users_files(tmp_path, own_files):
    for name in own_files:
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text("kept")
    cli("init", tmp_path, "--mode", "m", "--definition", "d", "--model", "x")
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    seen = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=tmp_path)
    assert set(seen.decode().split()) - {"data/.gitignore"} == {
        *("truerate.toml", "prompts/m.md", *own_files)
    }


def test_data_from_a_newer_format_is_refused_untouched(bench):
    (bench.root / "data" / FORMAT_FILE).write_text("99\n")
    before = {path: path.stat().st_mtime_ns for path in bench.root.rglob("*")}
    ran = bench.cli("status")
    assert ran.code == 2
    assert "format 99, written by a newer truerate" in ran.err
    assert {path: path.stat().st_mtime_ns for path in bench.root.rglob("*")} == before


def test_a_migration_runs_once(tmp_path):
    Store(tmp_path, SCHEMA).open().append(SHOWN_VERDICTS, [shown_verdict(1)])

    def rename_modes(store):
        store.rewrite(SHOWN_VERDICTS, "* REPLACE (mode || '2' AS mode)", "true")

    later = Schema(SCHEMA.tables, [*SCHEMA.migrations, rename_modes])
    Store(tmp_path, later).open()
    assert [row.mode for row in Store(tmp_path, later).open().find(SHOWN_VERDICTS)] == ["m2"]


def test_a_damaged_table_is_named(bench):
    bench.add(fails=1, passes=1)
    damaged = max((bench.root / "data" / "tables" / "labels").glob("[0-9]*"))
    damaged.write_bytes(damaged.read_bytes()[:100])
    ran = bench.cli("status")
    assert ran.code == 4
    assert damaged.name in ran.err


@pytest.mark.parametrize("name", ["{client}", "it's {labels} -- $ids $before $seed"])
def test_commands_work_in_a_folder_named_like_a_placeholder(tmp_path, name):
    with ModelServer(str) as server:
        bench = Bench(tmp_path / name, server)
        rows = [record(one, label=truth(one)) for one in ids("a", 50, 50)]
        bench.ok("import", write_jsonl(bench.root / f"{name}.jsonl", rows), "--label", "label")
        bench.ok("tune")
        bench.ok("final", "--yes")
        assert bench.ok("estimate", "--traces", bench.production(5, 15))["flagged"] == 5
        assert bench.ok("forget", "live-fail-0")["traces"] == 1
        assert bench.ok("export", bench.root / "views")["rows"]["labels"] == 100


def test_a_stream_that_a_merge_overtakes_is_read_again(tmp_path, monkeypatch):
    store = Store(tmp_path, SCHEMA).open()
    store.append(SHOWN_VERDICTS, [shown_verdict(1)])
    (file,) = store.files(SHOWN_VERDICTS)
    expand = store_module.expand

    def listed_then_merged(query, folder, tables):
        monkeypatch.undo()
        listed = expand(query, folder, tables).replace("*.parquet", file.name)
        file.rename(file.with_name("merged.parquet"))
        return listed

    monkeypatch.setattr(store_module, "expand", listed_then_merged)
    assert [row["content_hash"] for row in store.stream("FROM {stored.sightings}")] == ["1"]


def test_a_merge_does_not_break_a_stream_that_has_begun(tmp_path):
    store, table = Store(tmp_path, SCHEMA).open(), SCHEMA.tables["traces"]
    nulls = ", ".join(f'NULL AS "{name}"' for name in table.columns if name != "trace_id")
    for _ in range(20):
        store.append_query(table, f"SELECT uuid() AS trace_id, {nulls} FROM range(20000)")
    rows = store.stream("SELECT trace_id FROM {stored.traces}")
    next(rows)
    for file in store.files(table):
        file.unlink()
    assert sum(1 for _ in rows) == 20 * 20_000 - 1
