"""Running flows leaves the caller's process and home folder as they were."""

import os
import pty
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

PROGRAM = """
import asyncio, logging, os, signal, sys
from concurrent.futures import ThreadPoolExecutor
import truerate

logging.basicConfig(filename="own.log", filemode="w", level=logging.ERROR)
project = truerate.Project(sys.argv[1], progress=False)

def process():
    root, uvicorn = logging.getLogger(), logging.getLogger("uvicorn")
    return (
        dict(os.environ),
        [signal.getsignal(number) for number in signal.valid_signals()],
        [(one.level, one.handlers[:], one.propagate) for one in (root, uvicorn)],
        [one.filters[:] for one in (root, *root.handlers)],
    )

async def in_a_loop():
    work()

def tune():
    project.tune()

def run():
    project.run(traces=sys.argv[3], yes=True)

work, before = globals()[sys.argv[2]], process()
asyncio.run(in_a_loop())
with ThreadPoolExecutor(2) as threads:
    for call in [threads.submit(work), threads.submit(work)]:
        call.result()
for now, then in zip(process(), before):
    assert now == then, (now, then)
logging.error("The log is still open.")
"""


@pytest.mark.parametrize("method", ["tune", "run"])
def test_on_a_terminal_in_an_event_loop_and_in_threads(bench, tmp_path, method):
    # The replies are cached from here on, so that only Prefect is in question.
    bench.validate()
    traces = bench.production(10, 30)
    bench.ok("estimate", "--traces", traces)
    (home := tmp_path / "home").mkdir()
    screen, terminal = pty.openpty()
    with socket.socket() as no_proxy_there:
        no_proxy_there.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{no_proxy_there.getsockname()[1]}"
        ran = subprocess.run(
            [sys.executable, "-c", PROGRAM, bench.root, method, traces],
            env={"HOME": str(home), "http_proxy": proxy, "https_proxy": proxy},
            cwd=tmp_path,
            stdout=terminal,
            stderr=subprocess.PIPE,
            text=True,
        )
    os.close(screen)
    os.close(terminal)

    assert (ran.returncode, ran.stderr) == (0, ""), ran.stderr
    assert (tmp_path / "own.log").read_text() == "ERROR:root:The log is still open.\n"
    assert list(home.iterdir()) == []
    assert (bench.root / "data/prefect").exists() == (method == "run")
    if method == "run":
        with closing(sqlite3.connect(bench.root / "data/prefect/prefect.db")) as database:
            query = "SELECT state_type FROM task_run WHERE name LIKE 'correct_rate%'"
            assert database.execute(query).fetchall() == [("COMPLETED",)] * 3
