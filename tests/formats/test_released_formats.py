"""A project from each released format opens whole, and its judge is the same judge."""

import json
import tarfile
from pathlib import Path

import pytest

from truerate.store.migrations import current_format

from support.projects import cli


def in_order(rows, columns):
    return sorted(json.dumps([row[name] for name in columns]) for row in rows)


@pytest.mark.parametrize("number", range(1, current_format()))
def test_a_stored_project_opens_whole(number, tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name(f"format-{number}.tar.gz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    expected = json.loads(Path("expected.json").read_text())

    for view, rows in expected["views"].items():
        columns = list(rows[0]) if rows else []
        found = cli("sql", f"FROM {view}", "--json").json["rows"]
        assert in_order(found, columns) == in_order(rows, columns), view
    status = cli("status", "--json").json["judges"]["wrong-info"]
    for key in ("state", "fingerprint", "labels"):
        assert status[key] == expected["status"][key]
    assert cli("tune", "--dry-run", "--json").json["request"] == expected["request"]
    # The judge's program is not here, so these verdicts can come only from the stored replies.
    smaller = cli("estimate", "--traces", "live.jsonl", "--sample", 50, "--json")
    assert smaller.json["sampled"] == 50
