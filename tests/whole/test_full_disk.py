"""A disk that really fills: a small one, mounted where only one process sees it."""

import subprocess
import sys
from pathlib import Path

import pytest

SCENARIO = """
import os, sys
from pathlib import Path
from support.model_server import ModelServer
from support.projects import Bench, ids, record, truth, write_jsonl

disk, elsewhere = map(Path, sys.argv[1:])
with ModelServer(str) as server:
    bench = Bench(disk / "project", server)
    rows = [record(one, label=truth(one)) for one in ids("a", 40, 40)]
    labelled = write_jsonl(elsewhere / "labelled.jsonl", rows)
    live = write_jsonl(elsewhere / "live.jsonl", map(record, ids("live", 10, 40)))
    for command in (
        ["import", labelled, "--label", "label"],
        ["label", "--trace", "a-fail-0", "--fail"],
        ["tune"],
        ["final", "--yes"],
        ["estimate", "--traces", live],
    ):
        stops = 0
        for room in (0, 4, 8, 16, 32, 64, 128, 256, 512, 2048):
            (disk / "filler").unlink(missing_ok=True)
            free = os.statvfs(disk)
            (disk / "filler").write_bytes(bytes(free.f_bavail * free.f_frsize - room * 1024))
            ran = bench.cli(*command, "--json")
            assert bench.cli("status").code == 0
            if ran.code == 0 or ran.json.get("refused") == "test_spent":
                break
            assert ran.code == 4, ran.err
            assert "could not be read or written" in ran.err, ran.err
            stops += 1
        assert 0 < stops < 10, command
    (disk / "filler").unlink()
    assert bench.sql("SELECT count(*) FROM current_labels") == [(80,)]
    assert bench.sql("SELECT caught, agreed FROM rounds") == [(18, 18)]
    assert bench.sql("SELECT caught, agreed FROM final_tests") == [(16, 16)]
    assert bench.sql("SELECT flagged, sampled FROM estimates") == [(10, 50)]
    assert (bench.root / "truerate.lock").exists()
"""


def test_a_full_disk_stops_a_command_cleanly_and_loses_nothing(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = 'mount -t tmpfs -o size=16m none "$0" && exec "$@"'
    on_small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, disk]
    if sys.platform != "linux" or subprocess.run([*on_small_disk, "true"]).returncode:
        pytest.skip("needs Linux mount namespaces, for a disk small enough to fill")
    ran = subprocess.run(
        [*on_small_disk, sys.executable, "-c", SCENARIO, disk, tmp_path],
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stderr
