"""`truerate serve`, in a process of its own, with its real Prefect server."""

import json
import shlex
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import timedelta

import httpx
import psutil
import pytest

from truerate.values import now

from support.monitoring import Monitored, logged, webhook
from support.projects import TRUERATE
from support.s3_server import s3_bucket

PATIENCE_SECONDS = 240


class Serving:
    def __init__(self, bench, process, log):
        self.process, self.log = process, log
        self.until(lambda: "Ctrl-C stops" in log.read_text())
        self.address = log.read_text().split("Prefect's UI: ")[1].split()[0]
        self.login = tuple((bench.root / "data/prefect/login").read_text().strip().split(":"))

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := condition()):
            assert self.process.poll() is None, self.log.read_text()
            assert "crashed" not in self.log.read_text()
            assert time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.5)
        return found

    def api(self, path, **body):
        reply = httpx.post(f"{self.address}/api/{path}", json=body, auth=self.login, timeout=60)
        return reply.raise_for_status().json()

    def flow_runs(self, flow):
        return self.api("flow_runs/filter", flows={"name": {"any_": [f"truerate-{flow}"]}})

    def completed(self, flow):
        return [run for run in self.flow_runs(flow) if run["state_type"] == "COMPLETED"]

    def events(self, prefix):
        return self.api("events/filter", filter={"event": {"prefix": [prefix]}})["events"]

    def stop(self, number):
        self.process.send_signal(number)
        assert self.process.wait(PATIENCE_SECONDS) == 0, self.log.read_text()
        assert "Traceback" not in self.log.read_text()
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", httpx.URL(self.address).port))


@contextmanager
def serving(bench, log):
    command = [*TRUERATE, "--project", bench.root, "serve", "--port", "0"]
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as process,
    ):
        try:
            yield Serving(bench, process, log)
        finally:
            process.terminate()


def test_serve_samples_on_a_schedule_alerts_tunes_on_a_save_and_restarts(bench, tmp_path):
    # Every window reaches back a day, so whichever minutes the test meets hold these traces.
    Monitored(bench, source="s3://logs/app/*.jsonl", schedule="* * * * *", window="1d", limit=0.05)
    rows = logged("live", 30, 10, now() - timedelta(hours=1))
    with s3_bucket("logs") as put, webhook() as hook:
        put("app/today.jsonl", "\n".join(map(json.dumps, rows)))
        with serving(bench, tmp_path / "first.log") as serve:
            assert httpx.post(f"{serve.address}/api/flow_runs/filter").status_code == 401
            assert "already running" in bench.refused("already_serving", "serve")
            serve.until(lambda: hook.texts)
            assert "over its limit of 5.0%" in hook.texts[0]
            (event,) = serve.until(lambda: serve.events("truerate.alert"))
            assert event["event"] == "truerate.alert.over-limit"
            assert "75.0%" in serve.api("artifacts/filter")[0]["data"]

            for number in range(5):
                bench.add_to_prompt(f"Edit {number}.")
            serve.until(lambda: serve.completed("revalidate"))
            bench.prompt_path.write_text(bench.prompt_path.read_text())
            serve.until(lambda: any(run["auto_scheduled"] for run in serve.completed("monitor")))
            runs = {run["id"] for run in serve.completed("monitor")}
            serve.stop(signal.SIGTERM)
        windows = bench.sql("SELECT window_end, rate FROM windows")

        with serving(bench, tmp_path / "second.log") as serve:
            serve.until(lambda: runs < {run["id"] for run in serve.completed("monitor")})
            assert len(serve.flow_runs("revalidate")) == 1
            assert len(serve.api("deployments/filter")) == 2
            logs = serve.api("logs/filter")
            assert any("keeps to the version validated" in log["message"] for log in logs)
            assert any("0 fixed, 0 broken" in log["message"] for log in logs)
            assert "parcel" not in str(logs)
            serve.stop(signal.SIGINT)

    assert len(hook.texts) == 1
    assert set(windows) <= set(bench.sql("SELECT window_end, rate FROM windows"))
    assert bench.sql("SELECT DISTINCT flagged, sampled FROM windows") == [(30, 40)]
    assert bench.sql("SELECT max(number), (SELECT count(*) FROM final_tests) FROM rounds") == [
        (2, 1)
    ]


def test_a_run_and_its_command_end_when_serve_is_killed(bench, tmp_path):
    (bench.root / "hang.py").write_text(
        "import os, pathlib, time\n"
        "pathlib.Path('pids').write_text(f'{os.getpid()} {os.getppid()}')\n"
        "time.sleep(600)"
    )
    Monitored(bench, source=None, command=f"{shlex.quote(sys.executable)} hang.py")
    pids = bench.root / "pids"
    with serving(bench, tmp_path / "serve.log") as served:
        found = served.until(lambda: pids.exists() and pids.read_text().split())
        processes = [psutil.Process(int(pid)) for pid in found]
        served.process.kill()
    _, alive = psutil.wait_procs(processes, timeout=30)
    alive = [one for one in alive if one.status() != psutil.STATUS_ZOMBIE]
    for one in alive:
        one.kill()
    assert alive == []
