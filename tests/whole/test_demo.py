import json
import os
import subprocess
import sys

import pytest

from support.projects import TRUERATE, cli

# Python runs this in every process of the demo: the command, Prefect's server and the stand-in.
WATCH_SOCKETS = """
import os, sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto"):
        address = arguments[1]
        host = address[0] if isinstance(address, tuple) else "localhost"
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    with open(os.environ["SOCKET_LOG"], "a") as log:
        print(host.decode() if isinstance(host, bytes) else host, file=log)

sys.addaudithook(watch)
"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    (folder / "sitecustomize.py").write_text(WATCH_SOCKETS)
    environment = {name: value for name, value in os.environ.items() if "PREFECT" not in name}
    environment |= {"PYTHONPATH": str(folder), "SOCKET_LOG": str(folder / "sockets.log")}
    environment |= {"PREFECT_HOME": str(folder / "unused"), "TRUERATE_DATA_DIR": ""}
    ran = subprocess.run(
        [*TRUERATE, "demo", "--json"], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    return folder, ran


def test_it_improves_a_prompt_and_its_range_holds_the_truth(demo):
    result = json.loads(demo[1].stdout)
    first, second = result["rounds"]
    assert first["catches"]["rate"] < 0.8 < second["catches"]["rate"] < 1
    assert result["low"] < result["truth"] < result["high"] < result["raw_rate"]


def test_it_goes_on_to_an_audit_a_slice_that_fails_more_and_a_monitor(demo):
    result = json.loads(demo[1].stdout)
    audit, headline = result["audit"], result["headline"]
    assert audit["low"] < result["truth"] < audit["high"] < audit["low"] + 0.06
    (worst,) = (one for one in audit["slices"] if one["differs"] == "higher")
    assert worst["slice"] == {"channel": "email"}
    assert worst["low"] < result["slice_truths"]["email"] < worst["high"]
    assert (headline["basis"], headline["labels"] > 80) == ("weekly_labels", True)


def test_its_project_names_no_path_of_this_machine(demo):
    settings = (demo[0] / "truerate-demo" / "truerate.toml").read_text()
    assert sys.prefix not in settings and "{python}" in settings


def test_it_names_the_stand_in_and_makes_no_noise(demo):
    said = demo[1].stderr
    assert "stand-in" in said
    assert not any(noise in said for noise in ("Traceback", "INFO", "WARNING", "ERROR"))


def test_it_opens_no_connection_beyond_loopback(demo):
    hosts = set((demo[0] / "sockets.log").read_text().split())
    assert {"127.0.0.1"} <= hosts <= {"127.0.0.1", "::1", "localhost"}


def test_it_leaves_a_project_that_a_second_demo_does_not_replace(demo):
    project = demo[0] / "truerate-demo"
    again = cli("demo", project)
    assert (again.code, "is not empty" in again.err) == (2, True)
    status = cli("status", "--project", project, "--json").json
    assert status["judges"]["wrong-info"]["state"] == "validated"
