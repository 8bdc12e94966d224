"""What `truerate serve` does: run a project's deployments, and watch its files, until stopped."""

import asyncio
import os
import secrets
import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from uuid import UUID

from filelock import Timeout
from prefect import get_client
from prefect.runner import Runner

from truerate.arguments import not_with
from truerate.deployments.registration import announce_change, register
from truerate.errors import Refused
from truerate.files import read_text
from truerate.flows.dag import prefect_home
from truerate.flows.deployed import SERVING_VARIABLE
from truerate.flows.server import Listening, prefect_server, server_is_configured
from truerate.monitors import Saves, next_run, refuse_missing_store
from truerate.project_folder import ProjectFolder
from truerate.values import now
from truerate.watching import watcher

DEFAULT_PORT = 4200
POLL_FILES_SECONDS = 0.25
POLL_SERVER_SECONDS = 2


def serve(project: ProjectFolder, port: int | None = None) -> None:
    """Run until a signal stops it. `port` is for its own server, when none is configured."""
    refuse_missing_store(project)
    home, own_server = prefect_home(project), not server_is_configured()
    not_with("a Prefect server configured", not own_server, port=port)
    port = DEFAULT_PORT if port is None else port
    try:
        held = project.store.lock("serve").acquire(blocking=False)
    except Timeout:
        raise Refused(
            "already_serving", f"`truerate serve` is already running for {project.root}."
        ) from None
    listening = Listening(port, _login(home / "login")) if own_server else None
    with held, prefect_server(home, listening):
        if own_server:
            address = os.environ["PREFECT_API_URL"].removesuffix("/api")
            watcher().note(
                f"Prefect's UI: {address}  (its password is the line in {home / 'login'})"
            )
        if not project.settings.monitors:
            watcher().note("truerate.toml has no [monitors.ID] table yet, so nothing is scheduled.")
        asyncio.run(run_until_stopped(project))


def _login(path: Path) -> str:
    """It outlasts a restart, so an open browser tab stays signed in. Logs never hold it."""
    if not path.exists() or not read_text(path).strip():
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.touch(mode=0o600)
        path.write_text(f"truerate:{secrets.token_urlsafe(18)}\n", encoding="utf-8")
    return read_text(path).strip()


async def run_until_stopped(project: ProjectFolder) -> None:
    os.environ |= {SERVING_VARIABLE: "1", "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL"}
    runner = Runner("truerate", query_seconds=POLL_SERVER_SECONDS, prefetch_seconds=3)
    saves = Saves(project)
    await _start_monitors(project, await register(runner, project))
    running = asyncio.create_task(runner.start())
    while not (runner.started or running.done()):
        await asyncio.sleep(0.05)
    stopping = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    watcher().note("Watching truerate.toml and the prompts. Ctrl-C stops everything.")
    try:
        _announce(project, saves.untuned())
        while not (stopping.is_set() or running.done()):
            await _act_on_save(runner, saves)
            with suppress(TimeoutError):
                await asyncio.wait_for(stopping.wait(), POLL_FILES_SECONDS)
    finally:
        if runner.started:
            await runner.astop()
        await running


async def _act_on_save(runner: Runner, saves: Saves) -> None:
    before = saves.project.settings.monitors
    changed = saves.poll(time.monotonic())
    if changed is None:
        return
    project = saves.project
    if project.settings.monitors != before:
        deployments = await register(runner, project)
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
