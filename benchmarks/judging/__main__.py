"""Times whole processes judging generated traces against a loopback model with 200 ms latency.

    python -m benchmarks.judging                          # everything: an hour or more
    python -m benchmarks.judging --peers phoenix --concurrency 256  # two minutes
    python -m benchmarks.judging --peers phoenix --concurrency 256 --ways audit monitor python
    python -m benchmarks.judging --peers --sizes 100000 --concurrency 256 --batches 1  # memory

truerate's time is all of `truerate estimate`: it also samples the file, caches each reply, stores
the verdicts and corrects the rate. A contender whose count of failures is wrong stops the run.
"""

import argparse
import itertools
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.judging import contenders
from benchmarks.judging.contenders import PEERS, WAYS, truerate
from benchmarks.judging.server import Server
from benchmarks.judging.workload import MODEL, PROMPT, write_traces
from benchmarks.timing import Timing


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peers", nargs="*", choices=list(PEERS), default=list(PEERS))
    parser.add_argument("--sizes", nargs="*", type=int, default=[2000, 20000])
    parser.add_argument("--concurrency", nargs="+", type=int, default=[64, 256])
    parser.add_argument("--batches", nargs="+", type=int, default=[1, 10])
    parser.add_argument("--ways", nargs="*", choices=WAYS[1:], default=[], help="beside estimate")
    parser.add_argument("--limit", type=float, default=1800, help="seconds allowed to a peer")
    parser.add_argument("--environments", type=Path, default=Path(sys.prefix) / "peers")
    options = parser.parse_args()
    server = Server()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for batch in {1, *options.batches}:
            contenders.validated_project(root / f"batch-{batch}", server.url, batch)
        time_short_commands(root / f"batch-{options.batches[0]}", server)
        print(
            "\n| traces | concurrency | contender | wall s | CPU s | verdicts/s | peak MB "
            "| calls | input tokens | times as fast as the last row |\n|" + "---|" * 10
        )
        for size, concurrency in itertools.product(options.sizes, options.concurrency):
            compare(options, root, server, size, concurrency)


def time_short_commands(project: Path, server: Server) -> None:
    calls = server.calls
    for name, command in (("fully cached tune", "tune"), ("status", "status")):
        middle = sorted((truerate(project, command) for _ in range(5)), key=lambda t: t.wall)[2]
        print(f"{name}: {middle.wall:.2f} s wall, {middle.cpu:.2f} s CPU (median of 5)")
    if server.calls != calls:
        raise SystemExit("A cached tune called the model.")


def compare(
    options: argparse.Namespace, root: Path, server: Server, size: int, concurrency: int
) -> None:
    traces = root / "production.jsonl"
    failing = write_traces(traces, size, seed=size)
    rows = []
    server.calls = server.input_tokens = 0
    for name, timing in runs(options, root, server.url, traces, size, concurrency):
        result = json.loads(timing.printed.splitlines()[-1]) if timing.printed else None
        if result and name.endswith(("audit", "monitor")):
            # A monitor also checks for drift.
            if server.calls < size:
                raise SystemExit(f"{name} made {server.calls} calls for {size} traces.")
        elif result and (result["sampled"], result["flagged"]) != (size, failing):
            raise SystemExit(f"{name} gave {result}, but {failing} of {size} fail.")
        over = "" if result else "over "
        cells = (
            *(f"{size:,}", concurrency, name, f"{over}{timing.wall:.1f}", f"{timing.cpu:.1f}"),
            *(f"{size / timing.wall:,.0f}" if result else "", f"{timing.megabytes:,.0f}"),
            *(f"{server.calls:,}", f"{server.input_tokens:,}"),
        )
        rows.append((cells, timing.wall))
        server.calls = server.input_tokens = 0
    for cells, wall in rows:
        print("| " + " | ".join(map(str, cells)) + f" | {rows[-1][1] / wall:.2f} |", flush=True)


def runs(
    options: argparse.Namespace, root: Path, url: str, traces: Path, size: int, concurrency: int
) -> Iterator[tuple[str, Timing]]:
    by_estimate = [("estimate", batch) for batch in options.batches]
    for way, batch in (*by_estimate, *((way, 1) for way in options.ways)):
        with tempfile.TemporaryDirectory(dir=root) as scratch:
            project = shutil.copytree(root / f"batch-{batch}", Path(scratch) / "project")
            contenders.set_concurrency(project, concurrency)
            name = f"truerate {way}" + ("" if batch == 1 else f", batch {batch}")
            yield name, contenders.judge_by(way, project, traces, size)
    prompt = root / "prompt.md"
    prompt.write_text(PROMPT, encoding="utf-8")
    for peer in options.peers:
        script = contenders.peer_command(peer, options.environments.resolve())
        with tempfile.TemporaryDirectory(dir=root) as scratch:
            command = [*script, traces, prompt, MODEL, url, concurrency]
            yield peer, contenders.quietly(command, Path(scratch), options.limit)


main()
