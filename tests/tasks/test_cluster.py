import os
import signal
import socket
import subprocess
import threading

import pytest

from truerate.settings import edit_settings

from support.projects import TRUERATE, ids, trace_id_in, truth

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    with distributed.LocalCluster(
        host="127.0.0.1",
        n_workers=2,
        threads_per_worker=1,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path / "dask",
        # Only the workers hold this key, which shows who made each call.
        env={"OPENAI_API_KEY": "the-clusters-key"},
    ) as cluster:
        yield cluster


def use(bench, address):
    edit_settings(bench.root / "truerate.toml", {("project",): {"dask_scheduler": address}})


def test_a_worker_killed_mid_run_loses_no_verdict(bench, cluster):
    bench.validate()
    use(bench, cluster.scheduler_address)
    bench.set_judge(concurrency=64)
    bench.server.requests.clear()
    sound, once = bench.server.reply, threading.Lock()

    with distributed.Client(cluster, set_as_default=False) as client:

        def reply(prompt):
            if len(bench.server.requests) > 150 and once.acquire(blocking=False):
                os.kill(pids[next(filter(client.processing().get, pids))], signal.SIGKILL)
            return sound(prompt)

        pids = client.run(os.getpid)
        bench.server.reply = reply
        found = bench.ok("estimate", "--traces", bench.production(100, 300))

    assert once.locked()
    assert (found["flagged"], found["sampled"], found["no_verdict"]) == (100, 400, 0)
    stored = bench.sql("SELECT trace_id, verdict FROM verdicts WHERE trace_id LIKE 'live%'")
    assert sorted(stored) == sorted((one, truth(one)) for one in ids("live", 100, 300))
    keys = {request.headers["Authorization"] for request in bench.server.requests}
    assert keys == {"Bearer the-clusters-key"}
    assert len(set(map(trace_id_in, bench.server.prompts))) == 400
    assert len(bench.server.requests) <= 400 + 64


def test_on_prefect_each_chunk_is_a_task_run(bench, cluster):
    bench.add()
    use(bench, cluster.scheduler_address)
    ran = subprocess.run(
        [*TRUERATE, "run", "--yes", "--traces", bench.production(10, 30)],
        cwd=bench.root,
        capture_output=True,
        text=True,
    )
    assert (ran.returncode, "Traceback" in ran.stderr) == (0, False), ran.stderr
    recorded = b"".join(p.read_bytes() for p in (bench.root / "data/prefect").glob("prefect.db*"))
    assert b"judge_chunk" in recorded
    assert b"Where is parcel" not in recorded


def test_a_scheduler_that_is_down_is_named_only_when_a_call_is_needed(bench):
    bench.add()
    bench.ok("tune")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        use(bench, address)
        bench.ok("tune")
        ran = bench.cli("final", "--yes")
    assert (ran.code, address in ran.err) == (4, True)
