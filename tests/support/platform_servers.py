"""Real Phoenix and MLflow servers on loopback, from the environments of `make test-platforms`.

To try one by hand: .venv/bin/python tests/support/platform_servers.py phoenix (or mlflow).
"""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

CHECKOUT = Path(__file__).resolve().parents[2]
PHOENIX_KEY = "a-key-for-tests-only-0123456789-0123456789"
# Phoenix's gRPC collector listens on every interface, and no setting turns it off.
_PHOENIX_WITHOUT_GRPC = """
import asyncio
from phoenix.server.grpc_server import GrpcServer
from phoenix.server.main import main
GrpcServer.__aenter__ = lambda self: asyncio.sleep(0)
main()
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def phoenix_server(folder):
    port = free_port()
    settings = {
        "PHOENIX_HOST": "127.0.0.1",
        "PHOENIX_PORT": str(port),
        "PHOENIX_WORKING_DIR": str(folder),
        "PHOENIX_ENABLE_AUTH": "true",
        "PHOENIX_SECRET": f"signing-{PHOENIX_KEY}",
        "PHOENIX_ADMIN_SECRET": PHOENIX_KEY,
        "PHOENIX_TELEMETRY_ENABLED": "false",
        "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
        "PHOENIX_DISABLE_AGENT_ASSISTANT": "true",
        "PHOENIX_ENABLE_MCP_SERVER": "false",
        "PHOENIX_ALLOWED_SANDBOX_PROVIDERS": "NONE",
    }
    command = [CHECKOUT / ".venv-phoenix/bin/python", "-c", _PHOENIX_WITHOUT_GRPC, "serve"]
    with _running(command, settings, folder, f"http://127.0.0.1:{port}/healthz"):
        yield {"PHOENIX_ENDPOINT": f"http://127.0.0.1:{port}", "PHOENIX_API_KEY": PHOENIX_KEY}


@contextmanager
def mlflow_server(folder):
    port = free_port()
    command = [CHECKOUT / ".venv-mlflow/bin/python", "-m", "mlflow", "server", "--workers", "1"]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    command += ["--backend-store-uri", f"sqlite:///{folder}/mlflow.db"]
    settings = {
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_MODEL_CATALOG_URI": "",  # Otherwise it downloads models' prices.
    }
    with _running(command, settings, folder, f"http://127.0.0.1:{port}/health"):
        yield {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{port}"}


@contextmanager
def _running(command, settings, folder, health):
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "DO_NOT_TRACK": "true"}
    log = Path(folder) / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            command,
            cwd=folder,
            env=environment | settings,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:

        def is_up():
            assert server.poll() is None, log.read_text()
            with suppress(httpx.TransportError):
                return httpx.get(health, trust_env=False).is_success

        wait_until(is_up)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def wait_until(is_done, seconds=600):
    deadline = time.monotonic() + seconds
    while not is_done():
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.5)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    start = {"phoenix": phoenix_server, "mlflow": mlflow_server}[sys.argv[1]]
    with suppress(KeyboardInterrupt), tempfile.TemporaryDirectory() as home, start(home) as found:
        print("export", *(f"{name}={value}" for name, value in found.items()), flush=True)
        signal.pause()
