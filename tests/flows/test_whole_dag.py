"""`run` and `demo --model`, as processes, on a real Prefect server."""

import json
import sqlite3
import subprocess
from contextlib import closing

from truerate.demo.stand_in import reply_to

from support.model_server import ModelServer
from support.projects import TRUERATE


def truerate(*arguments, cwd):
    return subprocess.run([*TRUERATE, *arguments], cwd=cwd, capture_output=True, text=True)


def prefect_rows(root, query):
    with closing(sqlite3.connect(root / "data" / "prefect" / "prefect.db")) as database:
        return database.execute(query).fetchall()


def test_run_stops_for_a_person_and_a_second_run_carries_on(bench):
    bench.add()
    arguments = ("run", "--traces", bench.production(10, 40).name, "--json")
    stopped = truerate(*arguments, cwd=bench.root)
    assert (stopped.returncode, json.loads(stopped.stdout)["refused"]) == (3, "not_confirmed")
    assert "Traceback" not in stopped.stderr
    assert set(bench.judged_ids) == set(bench.within("tuning"))

    finished = truerate(*arguments, "--yes", cwd=bench.root)
    assert finished.returncode == 0, finished.stderr
    assert json.loads(finished.stdout)["flagged"] == 10
    assert len(bench.judged_ids) == len(set(bench.judged_ids))
    tasks = prefect_rows(bench.root, "SELECT name FROM task_run WHERE state_type = 'COMPLETED'")
    assert {name.rsplit("-", 1)[0] for (name,) in tasks} >= {
        *("assign_splits", "judge_tuning", "measure_agreement", "claim_test", "judge_test"),
        *("draw_sample", "judge_sample", "correct_rate"),
    }
    stored = b"".join(path.read_bytes() for path in (bench.root / "data/prefect").glob("*.*"))
    assert b"parcel" not in stored


def test_the_demo_runs_on_a_model_which_sees_no_label(tmp_path):
    with ModelServer(reply_to) as server:
        flags = ("--model", "openai/undated", "--api-base", server.url)
        ran = truerate("demo", *flags, cwd=tmp_path)
    assert ran.returncode == 0, ran.stderr
    assert "Generated production: openai/undated judged a random 1,000" in ran.stdout
    judged = [prompt.rsplit("<trace>", 1)[1] for prompt in server.prompts]
    assert not any(word in text for text in judged for word in ("fail", "review-", "It says"))
