"""What `truerate serve` does: run a project's deployments, and watch its files, until stopped."""

import asyncio
import secrets
import signal
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from pathlib import Path
from threading import Event, current_thread, main_thread
from uuid import UUID

from filelock import Timeout
from prefect import get_client
from prefect.runner import Runner
from prefect.settings import temporary_settings

from truerate.arguments import not_with
from truerate.deployments.registration import announce_change, register
from truerate.deployments.server import (
    Listening,
    configured_server,
    own_server,
    prefect_home,
    server_is_configured,
)
from truerate.errors import Refused
from truerate.files import read_text
from truerate.monitors import Saves, announce, next_run, refuse_missing_store, review_alerts
from truerate.project_folder import ProjectFolder
from truerate.tasks.lifeline import holding_lifeline
from truerate.tasks.monitoring import emit_alert
from truerate.values import now
from truerate.watching import watcher

DEFAULT_PORT = 4200
POLL_FILES_SECONDS = 0.25
POLL_SERVER_SECONDS = 2
REVIEW_ALERTS_SECONDS = 60
RUN_LOGGING = Path(__file__).with_name("serve-logging.yml")


def serve(project: ProjectFolder, port: int | None = None) -> None:
    """Run until a signal stops it. `port` is for its own server, when none is configured."""
    refuse_missing_store(project)
    home, its_own = prefect_home(project), not server_is_configured()
    not_with("a Prefect server configured", not its_own, port=port)
    port = DEFAULT_PORT if port is None else port
    try:
        held = project.store.lock("serve").acquire(blocking=False)
    except Timeout:
        raise Refused(
            "already_serving", f"`truerate serve` is already running for {project.root}."
        ) from None
    server = (
        own_server(home, Listening(port, _login(home / "login")))
        if its_own
        else configured_server()
    )
    with held, _stopped_by_signals() as stopping, server as address:
        if address:
            watcher().note(
                f"Prefect's UI: {address}  (its password is the line in {home / 'login'})"
            )
        if not project.settings.monitors:
            watcher().note("truerate.toml has no [monitors.ID] table yet, so nothing is scheduled.")
        # In a thread of its own, since the caller's may already be running an event loop.
        with (
            temporary_settings({"logging.config_path": RUN_LOGGING}),
            holding_lifeline(project),
            ThreadPoolExecutor(1) as thread,
        ):
            thread.submit(copy_context().run, asyncio.run, _run_until(stopping, project)).result()


@contextmanager
def _stopped_by_signals() -> Iterator[Event]:
    stopping, numbers = Event(), [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        numbers.append(signal.SIGHUP)
    before = {
        number: signal.signal(number, lambda *_: stopping.set())
        for number in numbers
        if current_thread() is main_thread()
    }
    try:
        yield stopping
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _login(path: Path) -> str:
    """It outlasts a restart, so an open browser tab stays signed in. Logs never hold it."""
    if not path.exists() or not read_text(path).strip():
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.touch(mode=0o600)
        path.write_text(f"truerate:{secrets.token_urlsafe(18)}\n", encoding="utf-8")
    return read_text(path).strip()


async def _run_until(stopping: Event, project: ProjectFolder) -> None:
    runner = Runner("truerate", query_seconds=POLL_SERVER_SECONDS, prefetch_seconds=3)
    saves = Saves(project)
    await _start_monitors(project, await register(runner, project))
    running = asyncio.create_task(runner.start())
    while not (runner.started or running.done()):
        await asyncio.sleep(0.05)
    watcher().note("Watching truerate.toml and the prompts. Ctrl-C stops everything.")
    try:
        _announce(project, saves.untuned())
        reviewed = time.monotonic()
        while not (stopping.is_set() or running.done()):
            await _act_on_save(runner, saves)
            if time.monotonic() - reviewed > REVIEW_ALERTS_SECONDS:
                await asyncio.to_thread(_review_alerts, saves.project)
                reviewed = time.monotonic()
            await asyncio.sleep(POLL_FILES_SECONDS)
    finally:
        if runner.started:
            await runner.astop()
        await running


def _review_alerts(project: ProjectFolder) -> None:
    """A run that hangs cannot say so itself."""
    review_alerts(project)
    announce(project, emit_alert)


async def _act_on_save(runner: Runner, saves: Saves) -> None:
    before = saves.project.settings.monitors
    changed = saves.poll(time.monotonic())
    if changed is None:
        return
    project = saves.project
    if project.settings.monitors != before:
        deployments = await register(runner, project)
        await asyncio.to_thread(_review_alerts, project)
        edited = [
            name for name, new in project.settings.monitors.items() if new != before.get(name)
        ]
        await _start_monitors(project, {name: deployments[name] for name in edited})
    _announce(project, changed)


async def _start_monitors(project: ProjectFolder, deployments: dict[str, UUID]) -> None:
    """A run now fills in what was missed while nothing served, and shows a mistake at once."""
    async with get_client() as client:
        for name, deployment in deployments.items():
            await client.create_flow_run_from_deployment(deployment)
            due = next_run(project.settings.monitors[name], now())
            watcher().note(f"The monitor {name} runs now, and next at {due:%Y-%m-%d %H:%M} UTC.")


def _announce(project: ProjectFolder, judges: Sequence[str]) -> None:
    for judge in judges if project.settings.on_save.tune else ():
        watcher().note(f"{judge} has changed. Starting a tuning round.")
        announce_change(project, judge)
