"""deployments/prefect.yaml, through `prefect deploy` and a worker."""

import shutil
import subprocess
import sys
import time
from datetime import timedelta
from pathlib import Path

from prefect import get_client
from prefect.events import emit_event

from truerate.deployments.server import Listening, own_server
from truerate.values import now

from support.monitoring import Monitored, logged
from support.projects import JUDGE, write_jsonl

PREFECT_YAML = Path(__file__).parents[2] / "deployments/prefect.yaml"


def test_a_worker_runs_both_deployments_on_data_kept_elsewhere(bench, tmp_path, monkeypatch):
    daily = Monitored(bench, window="3d")
    write_jsonl(daily.logs / "live.jsonl", logged("live", 3, 7, now() - timedelta(days=1)))
    bench.add_to_prompt("Be strict.")
    shutil.copy(PREFECT_YAML, bench.root)
    monkeypatch.setenv("TRUERATE_PROJECT_DIR", str(bench.root))
    monkeypatch.setenv(
        "TRUERATE_DATA_DIR", str(shutil.move(bench.root / "data", tmp_path / "volume"))
    )

    def prefect(*words, cwd=bench.root):
        command = [sys.executable, "-m", "prefect", "--no-prompt", *words]
        ran = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout + ran.stderr

    with own_server(tmp_path / "server", Listening(0, "team:password")) as address:
        monkeypatch.setenv("PREFECT_API_URL", f"{address}/api")
        monkeypatch.setenv("PREFECT_API_AUTH_STRING", "team:password")
        prefect("work-pool", "create", "truerate", "--type", "process")
        prefect("deploy", "--all")
        prefect("deployment", "run", "truerate-monitor/daily")
        resource = {"prefect.resource.id": "truerate.on-change"}
        emit_event("truerate.judge.changed", resource, payload={"judge": JUDGE})
        deadline = time.monotonic() + 240
        with get_client(sync_client=True) as client:
            while not any("judge" in run.parameters for run in client.read_flow_runs()):
                assert time.monotonic() < deadline
                time.sleep(0.5)
        log = prefect("worker", "start", "--pool", "truerate", "--run-once", cwd=tmp_path)

    assert bench.sql("SELECT DISTINCT flagged, sampled FROM windows") == [(3, 10)], log
    assert bench.sql("SELECT max(number) FROM rounds") == [(2,)], log
    assert not (bench.root / "data").exists()
