"""Set TRUERATE_DASHBOARD_PYTHON to a Python with another DuckDB to run the dashboard on that."""

import json
import os
import subprocess
import sys

DASHBOARD = """
import json, select, sys, duckdb
views = duckdb.connect(sys.argv[1], read_only=True)
print("open", flush=True)
seen, failed, last_look = [], 0, False
while not last_look:
    last_look = bool(select.select([sys.stdin], [], [], 0.02)[0])
    try:
        seen.append(views.execute('''SELECT
            (SELECT count(*) FROM windows), (SELECT count(*) FROM estimates),
            (SELECT count(*) FROM verdicts WHERE purpose = 'sample') / 5,
            (SELECT count(*) FROM sampled_traces) / 5''').fetchone())
    except duckdb.IOException:
        failed += 1
print(json.dumps([seen, failed]))
"""
# Enough for two merges, the second of which deletes the first one's inputs.
FILES_TO_MERGE, RUNS = 6, 14


def test_a_dashboard_sees_new_rows_blocks_nothing_and_never_miscounts(daily, bench, monkeypatch):
    monkeypatch.setattr("truerate.store.compaction.FILES_TO_MERGE", FILES_TO_MERGE)
    python = os.environ.get("TRUERATE_DASHBOARD_PYTHON", sys.executable)
    for number in range(RUNS):
        daily.log(number, 1, 4)
    with subprocess.Popen(
        [python, "-c", DASHBOARD, bench.root / "data/truerate.duckdb"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as dashboard:
        assert dashboard.stdout.readline() == b"open\n"
        bench.ok("backfill", "--since", "2026-03-01", "--until", "2026-03-15")
        seen, failed = json.loads(dashboard.communicate(b"stop\n")[0])
    assert failed < len(seen)
    for counts in zip(*seen, strict=True):
        assert list(counts) == sorted(counts)
        assert set(counts) <= set(range(RUNS + 1))
        assert counts[-1] == RUNS
