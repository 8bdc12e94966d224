"""What `truerate serve` does: run a project's deployments, and watch its files, until stopped."""

import asyncio
import os
import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

from prefect import get_client
from prefect.runner import Runner

from truerate.flows.deployed import SERVING_VARIABLE
from truerate.flows.deployments import announce_change, register
from truerate.monitors import Saves, next_run
from truerate.project_folder import ProjectFolder
from truerate.values import now
from truerate.watching import watcher

POLL_FILES_SECONDS = 0.25
POLL_SERVER_SECONDS = 2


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
