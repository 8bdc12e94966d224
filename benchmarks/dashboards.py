"""How fast the views answer after a year of hourly runs of 200 traces, and 10,000 single labels.

    python -m benchmarks.dashboards [HOURS] [FOLDER TO KEEP]

One real run is copied across the year with new ids and text. The copies go through the store's
own writer and compaction: a few days at a time, and one at a time for the last 45 hours and 300
labels, which leaves the files as a live project has them.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import duckdb

from truerate.projects.schema import SCHEMA

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from benchmarks.timing import TRUERATE, timed

from support.model_server import ModelServer
from support.monitoring import FIRST_DAY, Monitored, logged
from support.projects import Bench, write_jsonl

QUERIES = {
    "rate over time": "SELECT window_end, rate, low, high FROM windows ORDER BY window_end",
    "estimates": "SELECT judge, window_end, rate, low, high FROM estimates",
    "cost by day": "SELECT finished_at::DATE, sum(cost) FROM runs GROUP BY 1",
    "open alerts": "SELECT * FROM alerts WHERE ended_at IS NULL",
    "labels by class": "SELECT mode, label, count(*) FROM current_labels GROUP BY ALL",
    "all labels": "SELECT * FROM labels",
    "count every verdict": "SELECT verdict, count(*) FROM verdicts GROUP BY 1",
    "verdicts by day": "SELECT judged_at::DATE, verdict, count(*) FROM verdicts GROUP BY ALL",
    "count every sampled trace": "SELECT count(*) FROM sampled_traces",
    "one run's critiques": "SELECT trace_id, critique FROM verdicts WHERE run_id = $run_id",
    "the last window's flagged traces": """
        SELECT trace_id, critique, content
        FROM (FROM windows WHERE sampled > 0 ORDER BY window_end DESC LIMIT 1) AS newest
        JOIN verdicts USING (run_id) JOIN sampled_traces USING (sample_id, trace_id)
        WHERE verdict = 'fail'""",
}
COMMANDS = (
    ["status"],
    ["monitor"],  # Its window is empty, so this is the cost of the history alone.
    ["difference"],
    ["difference", "--field", "release", "--before", "1", "--after", "2"],
    ["report", "--html"],
    ["export", "rates.duckdb"],
)
IDS = ("run_id", "sample_id", "estimate_id", "trace_id", "content_hash")
TEXT = {"critique": "{0} || md5({0} || {1})", "raw": "{0} || md5({0} || {1})"}
# The new text is a system prompt, whose length is no part of the traffic's mix.
TEXT["content"] = """replace({0}, '"messages":[',
    '"messages":[{{"role":"system","text":"' || repeat(sha256({0} || {1}) || ' ', 12) || '"}},')"""
COPIED = ("sampled_traces", "samples", "verdicts", "runs", "estimates", "windows")


def copy_rows(store, name, template, first, last):
    columns = []
    for column, kind in SCHEMA.tables[name].columns.items():
        value = f'"{column}"'
        if column in IDS:
            value = f"md5({value} || hour)[:24]"
        elif column in TEXT:
            value = TEXT[column].format(value, "trace_id || hour")
        elif column == "label_id":
            value = "1000 + hour"
        elif kind == "TIMESTAMP":
            value = f"{value} - to_hours(hour)"
        columns.append(f'{value} AS "{column}"')
    store.append_query(
        SCHEMA.tables[name],
        f"""SELECT {", ".join(columns)} FROM range({first}, {last}) AS hours(hour),
            read_parquet('{template}') ORDER BY hour""",
    )


def fill(store, names, where, count, singles, chunk):
    for name in names:
        template = store.folder.parent / f"{name}.parquet"
        store.copy_to(template, f"SELECT * FROM {{stored.{name}}} WHERE {where.get(name, 'true')}")
        for last in range(count, singles, -chunk):
            copy_rows(store, name, template, max(last - chunk, singles), last)
        for hour in range(singles - 1, 0, -1):
            copy_rows(store, name, template, hour, hour + 1)


def build(bench, hours):
    from truerate.deployments import run_flow
    from truerate.flows import monitor

    Monitored(bench, schedule="0 * * * *", catch_up=0)
    rows = [row for n in (1, 2) for row in logged(f"r{n}", 10, 90, FIRST_DAY, release=n)]
    write_jsonl(bench.root / "logs/hour.jsonl", rows)
    (window,) = run_flow(monitor, str(bench.root), "daily", FIRST_DAY.replace(hour=1)).windows
    of_run = f"run_id = '{window.run_id}'"
    store = bench.project.store
    fill(store, COPIED, {"verdicts": of_run, "runs": of_run}, hours, singles=45, chunk=48)
    one = "trace_id = 'a-pass-1'"
    fill(store, ("labels",), {"labels": one}, 10_000, singles=300, chunk=100)


def time_queries(root):
    print("\n| query | rows | median ms | CPU ms |\n|---|---|---|---|")
    with duckdb.connect(root / "data/truerate.duckdb", read_only=True) as views:
        ((run_id,),) = views.sql("SELECT max(run_id) FROM windows").fetchall()
        for name, query in QUERIES.items():
            walls, before = [], time.process_time()
            for _ in range(5):
                started = time.perf_counter()
                rows = views.sql(query.replace("$run_id", f"'{run_id}'")).to_arrow_table()
                walls.append(time.perf_counter() - started)
            wall, cpu = statistics.median(walls), (time.process_time() - before) / 5
            print(f"| {name} | {len(rows):,} | {wall * 1e3:.0f} | {cpu * 1e3:.0f} |")


def time_commands(root):
    for words in COMMANDS:
        print(f"| {' '.join(words)} | {timed([*TRUERATE, *words], root)} |")


def main(hours=8760, keep=None):
    os.environ["OPENAI_API_KEY"] = "not-a-real-key"
    with tempfile.TemporaryDirectory() as folder:
        root = Path(keep or folder) / "project"
        if not root.exists():
            with ModelServer(str) as server:
                build(Bench(root, server), int(hours))
        time_commands(root)
        time_queries(root)


if __name__ == "__main__":
    main(*sys.argv[1:])
