"""The Prefect server that flows run on: the user's own, or one that truerate starts on loopback."""

import os
import secrets
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.request import getproxies

from httpx import HTTPError, HTTPStatusError, InvalidURL
from prefect import get_client

from truerate.errors import BadInput, Incomplete
from truerate.project_folder import ProjectFolder
from truerate.tasks.prefect_internals import (
    callers_settings,
    quiet_console,
    send_backlog,
    using_settings,
)
from truerate.tasks.process import without_telemetry

LOOPBACK = "127.0.0.1"
STOP_SECONDS = 30


@dataclass(frozen=True)
class Listening:
    """How a server that outlasts one command is reached. It also runs schedules and the UI."""

    port: int
    # Prefect's form: `user:password`.
    login: str


def prefect_home(project: ProjectFolder) -> Path:
    project.store  # noqa: B018  (opening it first makes the data folder, ignored by git)
    return project.data_dir / "prefect"


def server_is_configured() -> bool:
    return bool(callers_settings().api.url)


@contextmanager
def configured_server() -> Iterator[None]:
    """One that is down, or turns us away, is a stop to explain and not a crash."""
    try:
        with using_settings(callers_settings()), quiet_console(), without_telemetry():
            with get_client(sync_client=True) as client:
                client.read_flows(limit=1)
            yield
    except Exception as error:
        # Prefect wraps some of these in a RuntimeError.
        cause = error.__cause__ if isinstance(error, RuntimeError) else error
        if not isinstance(cause, HTTPError | InvalidURL):
            raise
        what = "cannot be reached"
        if isinstance(cause, HTTPStatusError):
            what = f"answered {cause.response.status_code}"
        raise Incomplete(
            f"The Prefect server in PREFECT_API_URL or your Prefect profile {what}. Check that it "
            "is running, and its PREFECT_API_AUTH_STRING or PREFECT_API_KEY; or unset the address "
            "to work without it. Then run the command again."
        ) from None


@contextmanager
def own_server(home: Path, listening: Listening | None = None) -> Iterator[str]:
    """Start a server with its files under `home`, and make it the configured one. Gives its URL.

    It starts in the background, and holds early requests until it is ready.
    """
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    login = listening.login if listening else f"truerate:{secrets.token_urlsafe()}"
    log = home / "server.log"
    # Binding here leaves no moment in which another program could take the port.
    with _bind(listening.port if listening else 0) as listener, log.open("ab") as output:
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        settings = callers_settings().copy_with_update(
            {
                "home": home,
                "results.local_storage_path": home / "storage",
                "api.url": f"{address}/api",
                "api.auth_string": login,
                "api.key": None,
            }
        )
        # The caller's Prefect settings describe their own server, not this one.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")}
        process = subprocess.Popen(
            [
                *(sys.executable, "-P", "-m", "truerate.deployments.server_process"),
                *(str(listener.fileno()), "lasting" if listening else "temporary"),
            ],
            cwd=home,
            env=inherited | _server_environment(home, login, temporary=listening is None),
            pass_fds=[listener.fileno()],
            # The server stops when this pipe closes, so it cannot outlive even a killed parent.
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            # Ctrl-C must not reach it before the interrupted run is recorded.
            start_new_session=True,
        )
    try:
        with using_settings(settings), quiet_console(), without_telemetry(), _past_any_proxy():
            send_backlog()
            try:
                yield address
            finally:
                send_backlog()
    except Exception as error:
        if process.poll() is None:
            raise
        raise Incomplete(
            f"Prefect's server stopped early. Its log is {log}. Run the command again; "
            f"if it stops again, delete {home}, which holds only Prefect's run history."
        ) from error
    finally:
        _stop(process)


def _server_environment(home: Path, login: str, temporary: bool) -> dict[str, str]:
    settings = {
        "DO_NOT_TRACK": "1",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_HOME": str(home),
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{home / 'prefect.db'}",
        "PREFECT_SERVER_API_AUTH_STRING": login,
        "PREFECT_API_AUTH_STRING": login,
        "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        # By default the UI is unpacked inside the installed package, which may be read-only.
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        # One write for each event, the default, falls behind a flow with many tasks.
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "1000",
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
        "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "1000",
    }
    if temporary:
        # `truerate serve` may be using the same database, and its triggers are its own.
        settings["PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED"] = "false"
    return settings


@contextmanager
def _past_any_proxy() -> Iterator[None]:
    """Prefect's clients take their proxy from the environment alone."""
    proxies, before = getproxies(), os.environ.get("no_proxy")
    if proxies.keys() <= {"no"}:
        yield
        return
    os.environ["no_proxy"] = ",".join(filter(None, [proxies.get("no"), LOOPBACK]))
    try:
        yield
    finally:
        del os.environ["no_proxy"]
        os.environ |= {} if before is None else {"no_proxy": before}


def _bind(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise BadInput(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. "
            "Choose another with --port."
        ) from error


def _stop(process: subprocess.Popen[bytes]) -> None:
    try:
        process.communicate(timeout=STOP_SECONDS)
    except subprocess.TimeoutExpired:
        pass
    finally:
        process.kill()
        process.wait()
