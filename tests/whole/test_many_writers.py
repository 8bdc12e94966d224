import subprocess
import sys

import duckdb

from support.projects import ids

WRITERS, LABELS_EACH = 4, 40
WRITER = """
import sys
from truerate.labels import NewLabel, record_labels
from truerate.projects import open_project

project = open_project(sys.argv[1])
for trace_id in sys.argv[2:]:
    label = NewLabel(mode="wrong", trace_id=trace_id, label="fail", reviewer="r", picked="random")
    record_labels(project, [label])
    print(trace_id, flush=True)
"""


def test_four_writers_lose_nothing_while_a_dashboard_reads_no_wrong_count(bench, tmp_path):
    shares = [ids(f"w{number}", LABELS_EACH, 0) for number in range(WRITERS)]
    bench.add_traces([trace_id for share in shares for trace_id in share])
    acknowledged = tmp_path / "acknowledged"
    with (
        duckdb.connect(bench.root / "data" / "truerate.duckdb", read_only=True) as dashboard,
        acknowledged.open("a") as log,
    ):
        writers = [
            subprocess.Popen([sys.executable, "-c", WRITER, bench.root, *share], stdout=log)
            for share in shares
        ]
        counts = set()
        while any(writer.poll() is None for writer in writers):
            at_least = len(acknowledged.read_text().split())
            try:
                query = "SELECT count(*), count(DISTINCT trace_id), max(label_id) FROM labels"
                ((rows, traces, last_id),) = dashboard.sql(query).fetchall()
            except duckdb.IOException:
                continue  # A read that races a merge may fail. It may never miscount.
            assert at_least <= rows == traces
            assert (last_id or 0) >= rows
            counts.add(rows)
        assert [writer.returncode for writer in writers] == [0] * WRITERS
        stored = dashboard.sql("SELECT label_id FROM labels ORDER BY 1").fetchall()
    assert stored == [(number,) for number in range(1, WRITERS * LABELS_EACH + 1)]
    assert len(counts) > 1
