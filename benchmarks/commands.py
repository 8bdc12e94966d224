"""Times every command, view and studio page, on a small project and on a large one.

    python -m benchmarks.commands [small] [large] [--keep FOLDER]

Each command is a whole process, run once, in the order that a user would. The traces are the
demo's generated conversations and the judge is its stand-in, so commands that judge include one
short process for each ten traces. The large project's middle rounds are copies of a real one.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import httpx

from benchmarks import studio
from benchmarks.timing import TRUERATE, timed
from truerate.demo import demo_project as demo
from truerate.demo.conversations import generate_conversations
from truerate.projects import open_project
from truerate.projects.schema import SCHEMA
from truerate.settings import edit_settings
from truerate.values import now

# Traces, labels, rounds.
SIZES = {"small": (1000, 200, 3), "large": (1_000_000, 10_000, 200)}
CHUNK = 20_000

FIRST_ROUND = ["import traces.jsonl --label label", "split", "tune --dry-run", "tune"]
THE_REST = [
    *("tune", "tune # cached", "status", "agreement", "disagreements", "compare", "examples"),
    *("final --yes", "estimate --traces live.jsonl", "estimate --traces live.jsonl # cached"),
    *("estimate --sample 500", "run --traces live.jsonl # cached", "suspects --sample 500"),
    *("audit --traces live.jsonl", "audit", "plan", "gate", "gate --traces live.jsonl --limit 0.3"),
    *("monitor", "backfill --since 3d", "difference", "label --trace t0-0001 --fail"),
    *("sheet out.xlsx --reviewer r", "import more.jsonl --label label", "fresh", "report"),
    *("report --html", "export out.duckdb", "sql 'SELECT count(*) FROM traces'"),
    "check recorded.jsonl --label label --verdict verdict",
]
LAST = ["forget t0-0002 --yes"]


def write_traces(path: Path, prefix: str, count: int, labels: int) -> None:
    with path.open("w") as file:
        for start in range(0, count, CHUNK):
            made = generate_conversations(
                f"{prefix}{start // CHUNK}",
                min(CHUNK, count - start),
                0.3 if labels else 0.08,
                now(),
            )
            for place, one in enumerate(made, start):
                label = {"label": "fail" if one.case.fault else "pass"} if place < labels else {}
                file.write(json.dumps(one.record | label) + "\n")


def create(root: Path, traces: int, labels: int) -> None:
    project = demo.create_demo(root, None, None)
    edit_settings(project.settings_path, {("monitors", "daily"): {"source": "live.jsonl"}})
    write_traces(root / "traces.jsonl", "t", traces, labels)
    write_traces(root / "live.jsonl", "live", traces, 0)
    write_traces(root / "more.jsonl", "more", 100, 100)
    rows = ({"label": ("pass", "fail")[n % 3 == 0], "verdict": n % 30} for n in range(labels))
    recorded = (row | {"verdict": row["label"] if row["verdict"] else "pass"} for row in rows)
    (root / "recorded.jsonl").write_text("".join(json.dumps(row) + "\n" for row in recorded))


def copy_first_round(root: Path, copies: int) -> None:
    store = open_project(root).store
    (run_id,) = store.tuples("SELECT run_id FROM {rounds}")[0]
    for number in range(2, copies + 2):
        for name, more in (("verdicts", ""), ("runs", ""), ("rounds", f", {number} AS number")):
            store.append_query(
                SCHEMA.tables[name],
                f"SELECT * REPLACE (md5(run_id || {number})[:24] AS run_id{more}) "
                f"FROM {{stored.{name}}} WHERE run_id = $run_id",
                run_id=run_id,
            )


def time_commands(root: Path, lines: list[str], found: dict[str, str]) -> None:
    for line in lines:
        found[f"`{line}`"] = str(timed([*TRUERATE, *shlex.split(line, comments=True)], root))
        print(line, found[f"`{line}`"], file=sys.stderr)


def time_views(root: Path, found: dict[str, str]) -> None:
    with duckdb.connect(root / "data" / "truerate.duckdb", read_only=True) as views:
        for (name,) in views.sql("SHOW TABLES").fetchall():
            taken = []
            for query in (f"SELECT count(*) FROM {name}", f"SELECT * FROM {name} LIMIT 100"):
                began = time.perf_counter()
                views.sql(query).fetchall()
                taken.append(f"{1000 * (time.perf_counter() - began):.0f}")
            found[f"view `{name}`: count, 100 rows"] = f"{', '.join(taken)} ms"


def time_studio(root: Path, found: dict[str, str]) -> None:
    store = open_project(root).store
    estimate_id = store.value("SELECT estimate_id FROM {estimates} ORDER BY sampled DESC")
    words = [*TRUERATE, "studio", "--no-open", "--port", "0", "--json"]
    with subprocess.Popen(words, cwd=root, stdout=subprocess.PIPE) as server:
        try:
            address = json.loads(server.stdout.readline())["address"]
            origin = address.partition("/?")[0]
            with httpx.Client(base_url=origin, trust_env=False, timeout=60) as client:
                client.get(address)
                times = studio.measure(client, estimate_id, modes=1)
        finally:
            server.terminate()
    for name, taken in times.items():
        wall = sorted(1000 * seconds for seconds, _ in taken)
        found[f"studio, {name}: median, worst"] = f"{wall[len(wall) // 2]:.0f}, {wall[-1]:.0f} ms"


def measure(root: Path, traces: int, labels: int, rounds: int) -> dict[str, str]:
    found: dict[str, str] = {}
    create(root, traces, labels)
    time_commands(root, FIRST_ROUND, found)
    copy_first_round(root, rounds - 2)
    demo.improve_prompt(open_project(root))
    time_commands(root, THE_REST, found)
    time_views(root, found)
    time_studio(root, found)
    time_commands(root, LAST, found)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=list(SIZES))
    parser.add_argument("--keep", type=Path, help="Leave the projects in this folder.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        parent = arguments.keep or Path(folder)
        results = [measure(parent / size, *SIZES[size]) for size in arguments.sizes]
    print("| |", " | ".join(arguments.sizes), "|\n|---|" + "---|" * len(results))
    for name in results[0]:
        print(f"| {name} |", " | ".join(found[name] for found in results), "|")


if __name__ == "__main__":
    main()
