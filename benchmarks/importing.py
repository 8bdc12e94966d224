"""Times `truerate import` and production sampling on generated files, each in a new process.

    python -m benchmarks.importing large      1M chat traces (1 GB): import, again, and samples
    python -m benchmarks.importing formats    every format at 2,000 and 20,000 traces
    python -m benchmarks.importing linear     samples of 1M and 10M traces (needs 10 GB of disk)

DuckDB's bare copy of the same file to Parquet is shown as a floor: it checks and hashes nothing.
"""

import csv
import gzip
import random
import re
import shutil
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import orjson

from benchmarks.timing import TRUERATE, timed

EXPORTS = Path(__file__).parent.parent / "tests" / "traces" / "exports"
START = datetime(2026, 3, 1)
SAMPLE = """
import sys, datetime, pathlib
from truerate.traces import ReadOptions
from truerate.traces import draw_sample
source, scratch, windowed = sys.argv[1:]
window = (datetime.datetime(2026, 3, 2), datetime.datetime(2027, 1, 1)) if windowed else None
drawn = draw_sample(
    source, ReadOptions(), size=2000, seed="0", scratch=pathlib.Path(scratch), window=window
)
assert drawn.size == 2000
"""
COPY = """
import sys, duckdb
duckdb.sql("SET preserve_insertion_order = false")
duckdb.read_json(sys.argv[1]).write_parquet(sys.argv[2], compression="zstd", row_group_size=100000)
"""
# Export -> the ids in it that each copy must make its own.
TRACE_IDS = {
    "openai_chat.jsonl": r'"id": "chatcmpl-',
    "openai_responses.jsonl": r'"id": "resp_',
    "anthropic.jsonl": r'"id": "msg_',
    "langfuse_traces.jsonl": r'^\{"id": "',
    "langfuse_observations.json": r'"traceId": ?"',
    "langsmith_runs.jsonl": r'"trace_id":"',
    "phoenix_spans.jsonl": r'"trace_id": "',
    "otel_genai.jsonl": r'"traceId": "',
    "litellm.jsonl": r'"id": "chatcmpl-',
    "mlflow.jsonl": r'"trace_id": "tr-',
    "label_studio.json": r'"data": ?\{"id": ?"',
}


def chats(count, ids=True):
    """Support conversations of about 1 kB, a third of them with a tool call."""
    chance = random.Random(0)
    words = [
        "".join(chance.choices("etaoinshrdlucmw", k=chance.randint(2, 9))) for _ in range(5000)
    ]
    prose = " ".join(chance.choices(words, k=2_000_000))

    def text(length):
        at = chance.randrange(len(prose) - length)
        return prose[at : at + length]

    for number in range(count):
        messages = [{"role": "user", "content": text(110)}]
        if number % 3:
            messages += [{"role": "assistant", "content": text(210)}]
            messages += [{"role": "user", "content": text(90)}]
        else:
            function = {"name": "find_order", "arguments": f'{{"order": "{number}"}}'}
            call = {"id": f"call_{number}", "type": "function", "function": function}
            messages += [{"role": "assistant", "content": None, "tool_calls": [call]}]
            messages += [{"role": "tool", "tool_call_id": call["id"], "content": text(130)}]
        yield ({"id": f"trace-{number:08d}"} if ids else {}) | {
            "timestamp": f"{(START + timedelta(seconds=number)).isoformat()}Z",
            "session_id": f"session-{number // 3}",
            "messages": [*messages, {"role": "assistant", "content": text(355)}],
            "channel": ("web", "email", "app")[number % 3],
        }


def write_lines(path, rows):
    with path.open("wb") as file:
        file.writelines(orjson.dumps(row) + b"\n" for row in rows)
    return path


def measure(name, command, source):
    took, size = timed(command), source.stat().st_size / 1e6
    print(f"| {name} | {size:,.0f} MB | {took} | {took.cpu:.1f} s CPU |", flush=True)


def time_import(name, source, folder, again=False):
    project = folder / "project"
    init = ["init", project, "--mode", "wrong", "--definition", "Wrong.", "--model", "none"]
    subprocess.run([*TRUERATE, *map(str, init)], check=True, capture_output=True)
    for title in (name, f"{name}, again")[: 1 + again]:
        measure(title, [*TRUERATE, "import", source, "--project", project], source)
    shutil.rmtree(project)


def time_sample(name, source, folder, windowed=""):
    measure(name, [sys.executable, "-c", SAMPLE, source, folder / "scratch", windowed], source)


def large(folder):
    lines, table = write_lines(folder / "chats.jsonl", chats(1_000_000)), folder / "chats.parquet"
    measure("DuckDB's bare copy of 1M", [sys.executable, "-c", COPY, lines, table], lines)
    time_import("import 1M", lines, folder, again=True)
    time_sample("sample 2,000 of 1M", lines, folder)
    time_sample("sample 2,000 of 1M in a window", lines, folder, "yes")
    time_sample("sample 2,000 of 1M in a window, Parquet", table, folder, "yes")
    write_lines(lines, chats(1_000_000, ids=False))
    time_sample("sample 2,000 of 1M with no ids", lines, folder)


def linear(folder):
    for millions in (1, 10):
        lines = write_lines(folder / "chats.jsonl", chats(millions * 1_000_000))
        time_sample(f"sample 2,000 of {millions}M", lines, folder)


def plain_files(folder, count):
    import openpyxl

    lines = write_lines(folder / "chats.jsonl", chats(count))
    yield lines
    (folder / "chats.jsonl.gz").write_bytes(gzip.compress(lines.read_bytes(), 1))
    yield folder / "chats.jsonl.gz"
    (folder / "chats.json").write_bytes(orjson.dumps(list(chats(count))))
    yield folder / "chats.json"
    subprocess.run([sys.executable, "-c", COPY, lines, folder / "chats.parquet"], check=True)
    yield folder / "chats.parquet"
    flat = [row | {"messages": orjson.dumps(row["messages"]).decode()} for row in chats(count)]
    cells = [list(flat[0]), *(list(row.values()) for row in flat)]
    with (folder / "chats.csv").open("w", newline="") as file:
        csv.writer(file).writerows(cells)
    yield folder / "chats.csv"
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in cells:
        sheet.append(row)
    book.save(folder / "chats.xlsx")
    yield folder / "chats.xlsx"
    labels = {row["id"]: ("fail", "pass")[n % 2] for n, row in enumerate(flat[:500])}
    project = {"format": "pmstack.project/1", "traces": list(chats(count))}
    project |= {"modes": [{"id": "rude", "kind": "failure"}], "labels": {"rude": labels}}
    (folder / "pmstack.json").write_bytes(orjson.dumps(project))
    yield folder / "pmstack.json"


def export_files(folder, count):
    """Each of the tests' exports holds two traces, and is repeated under new ids."""
    for name, id_start in TRACE_IDS.items():
        text = (EXPORTS / name).read_text()
        if name.endswith(".json"):
            rows = orjson.loads(text)
            rows = rows["data"] if isinstance(rows, dict) else rows
            text = "".join(orjson.dumps(row).decode() + "\n" for row in rows)
        # Without its padding an id is no longer base64, and is taken as it is.
        marked = re.sub(
            id_start, lambda found: f"{found[0]}\0", text.replace('=="', '"'), flags=re.M
        )
        path = folder / f"{Path(name).stem}.jsonl"
        with path.open("w") as file:
            file.writelines(marked.replace("\0", f"{copy}-") for copy in range(count // 2))
        yield path


def formats(folder):
    for count in (2_000, 20_000):
        for path in (*plain_files(folder, count), *export_files(folder, count)):
            time_import(f"{path.name}, {count:,} traces", path, folder)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["large", "formats"]:
        with tempfile.TemporaryDirectory() as temporary:
            {"large": large, "formats": formats, "linear": linear}[part](Path(temporary))
