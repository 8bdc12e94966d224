import os
import subprocess
import sys

import pytest

# The hook keeps the process off the network, even if this test is about to fail.
TELEMETRY_PROBE = """
import os, sys

def refuse(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        os._exit(9)

sys.addaudithook(refuse)
import truerate.traces.live.mlflow
from mlflow.telemetry import get_telemetry_client

assert get_telemetry_client() is None
assert "MLFLOW_DISABLE_TELEMETRY" not in os.environ
"""


def test_telemetry_is_off_and_the_callers_environment_is_left_alone(tmp_path):
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", TELEMETRY_PROBE], env=environment, check=True)


@pytest.mark.parametrize("uri", ["", "sqlite:///mistyped.db"])
def test_no_store_is_created_where_there_is_none(bench, tmp_path_factory, monkeypatch, uri):
    monkeypatch.chdir(folder := tmp_path_factory.mktemp("empty"))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)

    ran = bench.cli("import", "mlflow://support")

    assert ran.code == 2
    assert "MLFLOW_TRACKING_URI" in ran.err
    assert list(folder.iterdir()) == []
