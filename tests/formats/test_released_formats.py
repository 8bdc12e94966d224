"""A project from each released format opens whole, and its judge is the same judge."""

import hashlib
import json
import tarfile
from pathlib import Path

import duckdb
import pytest

from truerate.labels import Queue, queued_traces
from truerate.labels.left_over_traces import left_over
from truerate.projects import open_project
from truerate.projects.schema import SCHEMA

from support.projects import cli, ids


def in_order(rows, columns):
    return sorted(json.dumps([row[name] for name in columns]) for row in rows)


def unpack(number, folder, monkeypatch):
    with tarfile.open(Path(__file__).with_name(f"format-{number}.tar.gz")) as archive:
        archive.extractall(folder, filter="data")
    monkeypatch.chdir(folder)


@pytest.mark.parametrize("number", range(1, SCHEMA.format + 1))
def test_a_stored_project_opens_whole(number, tmp_path, monkeypatch):
    unpack(number, tmp_path, monkeypatch)
    expected = json.loads(Path("expected.json").read_text())

    for view, rows in expected["views"].items():
        columns = list(rows[0]) if rows else []
        found = cli("sql", f"FROM {view}", "--json").json["rows"]
        assert in_order(found, columns) == in_order(rows, columns), view
    status = cli("status", "--json").json["judges"]["wrong-info"]
    for key in ("state", "fingerprint"):
        assert status[key] == expected["status"][key]
    assert status["labels"].items() >= expected["status"]["labels"].items()
    assert cli("tune", "wrong-info", "--dry-run", "--json").json["request"] == expected["request"]
    # The judge's program is not here, so these verdicts can come only from the stored replies.
    smaller = cli("estimate", "wrong-info", "--traces", "live.jsonl", "--sample", 50, "--json")
    assert smaller.json["sampled"] == 50


@pytest.fixture
def duckdb_that_hashes_otherwise(monkeypatch):
    connect = duckdb.connect

    def connected(*path, **options):
        connection = connect(*path, **options)
        if not path:
            connection.execute("CREATE MACRO hash(a) AS 7, (a, b, c) AS md5_number(a || c)")
        return connection

    monkeypatch.setattr(duckdb, "connect", connected)


def live(numbers):
    return {f"live-{int(number):04}" for number in numbers.split()}


@pytest.mark.usefixtures("duckdb_that_hashes_otherwise")
def test_format_1_keeps_its_left_overs_and_a_larger_audit_keeps_its_draws(tmp_path, monkeypatch):
    """Both sets are what release 0.1.0 gives on DuckDB 2.0.1."""
    unpack(1, tmp_path, monkeypatch)
    assert cli("import", "live.jsonl").code == 0
    left = live("1 3 13 22 23 38 44 49 52 57 67 76 92 100 104 109 111 114")
    assert left_over(open_project("."), "wrong-info") == left
    assert cli("audit", "--traces", "live.jsonl", "--labels", 20).code == 0
    drawn = {row["trace_id"] for row in cli("sql", "FROM audit_draws", "--json").json["rows"]}
    assert drawn == live("1 3 8 22 23 44 49 57 70 76 89 92 97 100 102 104 107 109 111 113")


@pytest.mark.usefixtures("duckdb_that_hashes_otherwise")
def test_the_random_queue_is_in_an_order_that_no_release_of_duckdb_changes(bench):
    traces = ids("a", 10, 10)
    bench.add_traces(traces)
    queued = [one.trace_id for one in queued_traces(bench.project, "wrong", Queue.NEW, 20)]
    assert queued == sorted(traces, key=lambda one: hashlib.md5(f"queue 0 {one}".encode()).digest())
