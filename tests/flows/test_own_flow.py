"""truerate's flows in a user's own Prefect code, on a real server."""

import base64
import json
import pkgutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib import import_module

import prefect

from truerate import flows, tasks
from truerate.deployments.server import Listening, own_server

from support.model_server import Response

PROGRAM = """
import sys
from pathlib import Path
from prefect import flow
import truerate
from truerate.flows import estimate, final_test, tune
from truerate.tasks.options import Crash, task

root, traces, rejected = map(Path, sys.argv[1:])

@task
def read_number():
    return int(traces.read_text())

@flow
def nightly():
    truerate.Project(root, progress=False).tune()
    final_test(root, yes=True)
    found = estimate.with_options(name="ours")(root, traces=traces)
    for failing in (lambda: read_number(), lambda: estimate(root, traces=rejected)):
        try:
            flow(failing, name="failing")()
        except Crash as crash:
            assert "parcel" in str(crash.original)
        except truerate.errors.TruerateError as stop:
            assert "parcel" in stop.excerpt
    return found.flagged

print(nightly())
tune.to_deployment("weekly", parameters={"project_dir": str(root)}).apply()
"""


def pickle_in(text):
    return base64.b64decode(json.loads(text)["result"] if text.startswith("{") else text)


def test_flows_and_tasks_are_prefects_own_and_each_has_the_name_that_the_code_uses():
    assert {type(getattr(flows, name)) for name in flows.__all__} == {prefect.Flow}
    modules = [f"truerate.tasks.{module.name}" for module in pkgutil.iter_modules(tasks.__path__)]
    found = [
        (name, value.name)
        for module in modules
        for name, value in vars(import_module(module)).items()
        if type(value) is prefect.Task
    ]
    assert ("measure_agreement", "measure_agreement") in found
    assert sorted(found) == sorted({(name, name) for name, _ in found})


def test_a_users_flow_records_subflows_and_tasks_and_no_trace_text(bench, tmp_path, monkeypatch):
    bench.add()
    bench.replies["bad-fail-0"] = Response("Not allowed to ask about a parcel", status=401)
    arguments = (bench.root, bench.production(10, 30), bench.production(1, 0, "bad"))
    home, results = tmp_path / "server", tmp_path / "results"
    with own_server(home, Listening(0, "team:password")) as address:
        monkeypatch.setenv("PREFECT_API_URL", f"{address}/api")
        monkeypatch.setenv("PREFECT_API_AUTH_STRING", "team:password")
        monkeypatch.setenv("PREFECT_RESULTS_PERSIST_BY_DEFAULT", "true")
        monkeypatch.setenv("PREFECT_TASKS_DEFAULT_PERSIST_RESULT", "true")
        monkeypatch.setenv("PREFECT_RESULTS_LOCAL_STORAGE_PATH", str(results))
        command = [sys.executable, "-c", PROGRAM, *arguments]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (0, "10\n"), ran.stderr

    with closing(sqlite3.connect(home / "prefect.db")) as database:
        subflows = """SELECT flow.name, state_type FROM flow_run JOIN flow ON flow.id = flow_id
                      WHERE parent_task_run_id IS NOT NULL"""
        assert set(database.execute(subflows)) == {
            *((name, "COMPLETED") for name in ("tune", "final-test", "ours")),
            *((name, "FAILED") for name in ("failing", "estimate")),
        }
        names = {
            name.rsplit("-", 1)[0] for (name,) in database.execute("SELECT name FROM task_run")
        }
        assert names >= {"assign_splits", "measure_agreement", "score_test", "correct_rate"}
        ((entrypoint,),) = database.execute("SELECT entrypoint FROM deployment")
        recorded = "\n".join(database.iterdump())
    assert "whose message is withheld" in recorded
    assert "parcel" not in recorded + ran.stderr
    saved = [pickle_in(path.read_text()) for path in results.iterdir()]
    assert any(b"truerate.errors" in result for result in saved)
    assert not any(b"parcel" in result for result in saved)
    monkeypatch.chdir(tmp_path)
    assert prefect.flows.load_flow_from_entrypoint(entrypoint).name == "tune"
