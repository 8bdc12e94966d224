"""Which Prefect server a flow runs on: the user's own, or one that truerate starts on loopback.

Nothing here imports Prefect until a server is wanted, because that import takes over a second.
"""

import logging
import os
import secrets
import socket
import subprocess
import sys
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from truerate.errors import BadInput, Incomplete, TruerateError

LOOPBACK = "127.0.0.1"
NO_TELEMETRY = {"DO_NOT_TRACK": "1", "PREFECT_SERVER_ANALYTICS_ENABLED": "false"}
STOP_SECONDS = 30


@dataclass(frozen=True)
class Listening:
    """How a server that outlasts one command is reached. It also runs schedules and the UI."""

    port: int
    # Prefect's form: `user:password`.
    login: str


def server_is_configured() -> bool:
    """Whether PREFECT_API_URL, or else the active Prefect profile, names a server."""
    return bool(os.environ.get("PREFECT_API_URL") or _active_profile().get("PREFECT_API_URL"))


@contextmanager
def prefect_server(home: Path, listening: Listening | None = None) -> Iterator[None]:
    """Run flows on the configured server, or else on one whose files are kept under `home`.

    The server starts in the background and holds early requests until it is ready, so enter
    this first and do slow imports and other preparation inside it.
    """
    with ExitStack() as stack:
        stack.enter_context(_environment(NO_TELEMETRY))
        if not (configured := server_is_configured()):
            stack.enter_context(_own_server(home.resolve(), listening))
        stack.enter_context(_quiet_client())
        if configured:
            stack.enter_context(_reachable())
        yield


def keep_causes_out_of_logs() -> None:
    """Prefect logs an error's whole chain, in which a library's own error may quote a trace."""
    for name in ("prefect.flow_runs", "prefect.task_runs"):
        logging.getLogger(name).addFilter(_without_traceback)


def _without_traceback(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(record.exc_info[1], TruerateError):
        record.exc_info = None
    return True


def _active_profile() -> Mapping[str, object]:
    home = Path(os.environ.get("PREFECT_HOME") or "~/.prefect").expanduser()
    path = Path(os.environ.get("PREFECT_PROFILES_PATH") or home / "profiles.toml")
    if not path.is_file():
        return {}
    try:
        saved = tomllib.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise BadInput(f"Prefect's profiles in {path} cannot be read: {error}") from error
    active = os.environ.get("PREFECT_PROFILE") or saved.get("active")
    profile: Mapping[str, object] = saved.get("profiles", {}).get(active, {})
    return profile


@contextmanager
def _environment(changes: Mapping[str, str | None]) -> Iterator[None]:
    def apply(values: Mapping[str, str | None]) -> None:
        for name, value in values.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value

    before = {name: os.environ.get(name) for name in changes}
    apply(changes)
    try:
        yield
    finally:
        apply(before)


@contextmanager
def _own_server(home: Path, listening: Listening | None) -> Iterator[None]:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    login = listening.login if listening else f"truerate:{secrets.token_urlsafe()}"
    log = home / "server.log"
    # Binding here leaves no moment in which another program could take the port.
    with _bind(listening.port if listening else 0) as listener, log.open("ab") as output:
        direct = ",".join(filter(None, [os.getenv("no_proxy") or os.getenv("NO_PROXY"), LOOPBACK]))
        client = {
            "PREFECT_HOME": str(home),
            "PREFECT_API_URL": f"http://{LOOPBACK}:{listener.getsockname()[1]}/api",
            "PREFECT_API_AUTH_STRING": login,
            "PREFECT_API_KEY": None,
            "PREFECT_PROFILE": None,
            "PREFECT_PROFILES_PATH": None,
            "no_proxy": direct,
            "NO_PROXY": direct,
        }
        with _environment(client):
            process = subprocess.Popen(
                [
                    *(sys.executable, "-P", "-m", "truerate.flows.server_process"),
                    *(str(listener.fileno()), "lasting" if listening else "temporary"),
                ],
                cwd=home,
                pass_fds=[listener.fileno()],
                # The server stops when this pipe closes, so it cannot outlive even a killed parent.
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                # Ctrl-C must not reach it before the interrupted run is recorded.
                start_new_session=True,
            )
            listener.close()
            try:
                yield
            except Exception as error:
                if process.poll() is None:
                    raise
                raise Incomplete(
                    f"Prefect's server stopped early. Its log is {log}. Run the command again; "
                    f"if it stops again, delete {home}, which holds only Prefect's run history."
                ) from error
            finally:
                _stop(process)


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


@contextmanager
def _reachable() -> Iterator[None]:
    """A configured server that is down, or turns us away, is a stop to explain and not a crash."""
    from httpx import HTTPError, HTTPStatusError, InvalidURL
    from prefect import get_client

    try:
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
def _quiet_client() -> Iterator[None]:
    import prefect.main  # noqa: F401  (it installs the log handlers that are silenced below)
    from prefect.context import root_settings_context
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker, PrefectConsoleHandler

    def reject(_: logging.LogRecord) -> bool:
        return False

    keep_causes_out_of_logs()
    # The logs still reach the server. On the terminal, truerate reports errors in its own words.
    terminal = [
        *(h for h in logging.getLogger().handlers if isinstance(h, PrefectConsoleHandler)),
        *logging.getLogger("prefect._internal").handlers,
    ]
    for handler in terminal:
        handler.addFilter(reject)
    # Prefect reads the environment once, on import, which may have been for another server.
    with root_settings_context():
        try:
            yield
        finally:
            # Task runs travel as events, from a background thread.
            EventsWorker.drain_all(timeout=STOP_SECONDS)
            APILogWorker.drain_all(timeout=STOP_SECONDS)
            for handler in terminal:
                handler.removeFilter(reject)
