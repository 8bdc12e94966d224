import os
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from truerate.deployments.server import server_is_configured

from support.projects import TRUERATE

PROGRAM = """
import sys, time
from pathlib import Path
from truerate.errors import Refused
from truerate.tasks.options import flow, task
from truerate.deployments.server import own_server

for job in sys.argv[2:]:
    try:
        with own_server(Path(sys.argv[1])) as address:

            @task
            def step(job):
                if job == "refuse":
                    raise Refused("no", "A rule forbids it.")
                if job == "wait":
                    print(address, flush=True)
                    time.sleep(120)

            @flow
            def work(job):
                for _ in range(100):
                    step(job)

            work(job)
    except (Refused, KeyboardInterrupt) as error:
        print(type(error).__name__)
"""


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("PREFECT_")]:
        monkeypatch.delenv(name)
    home = tmp_path / "user"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    return home


def start(home, *jobs):
    return subprocess.Popen(
        [sys.executable, "-c", PROGRAM, home, *jobs],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell leaves Ctrl-C ignored in what it starts in the background.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )


def states(home, table):
    with closing(sqlite3.connect(home / "prefect.db")) as database:
        return dict(database.execute(f"SELECT state_type, count(*) FROM {table} GROUP BY 1"))


def test_a_server_is_configured_by_the_environment_or_the_active_profile(user_home, monkeypatch):
    monkeypatch.setenv("PREFECT_HOME", str(user_home))
    assert not server_is_configured()
    (user_home / "profiles.toml").write_text(
        'active = "team"\n[profiles.team]\nPREFECT_API_URL = "http://127.0.0.1:1/api"\n'
        "[profiles.alone]\n"
    )
    assert server_is_configured()
    monkeypatch.setenv("PREFECT_PROFILE", "alone")
    assert not server_is_configured()
    monkeypatch.setenv("PREFECT_API_URL", "http://127.0.0.1:1/api")
    assert server_is_configured()


def test_two_processes_record_every_run_quietly_and_leave_nothing_behind(tmp_path, user_home):
    home = tmp_path / "prefect home"
    twice, interrupted = start(home, "finish", "refuse"), start(home, "wait")
    address = urlsplit(interrupted.stdout.readline())
    os.killpg(interrupted.pid, signal.SIGINT)

    assert interrupted.communicate() == ("KeyboardInterrupt\n", "")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((address.hostname, address.port))
    assert twice.communicate() == ("Refused\n", "")
    assert states(home, "flow_run") == {"COMPLETED": 1, "FAILED": 1, "CRASHED": 1}
    assert states(home, "task_run") == {"COMPLETED": 100, "FAILED": 1, "CRASHED": 1}
    assert list(user_home.iterdir()) == []


def test_a_configured_server_that_is_down_is_a_broken_run_with_no_traceback(bench, monkeypatch):
    with socket.socket() as nobody_listens:
        nobody_listens.bind(("127.0.0.1", 0))
        port = nobody_listens.getsockname()[1]
        monkeypatch.setenv("PREFECT_API_URL", f"http://127.0.0.1:{port}/api")
        ran = subprocess.run([*TRUERATE, "tune"], cwd=bench.root, capture_output=True, text=True)
    assert ran.returncode == 4
    assert ran.stderr.startswith("The Prefect server in PREFECT_API_URL")
