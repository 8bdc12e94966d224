"""All that truerate uses of Prefect beyond its documented interface. Read it before an upgrade."""

import asyncio
import logging
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import Context, copy_context
from pathlib import Path
from typing import Any

from prefect.context import SettingsContext, TaskRunContext, get_settings_context
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import Settings

SEND_SECONDS = 30
BACKLOG_SECONDS = 10


def callers_settings() -> Settings:
    """Those of the caller's settings context, or else of the environment and profile as of now."""
    context = SettingsContext.__var__.get(None)
    return context.settings if context else Settings()


def using_settings(settings: Settings) -> AbstractContextManager[Any]:
    return SettingsContext(profile=get_settings_context().profile, settings=settings)


def without_home() -> AbstractContextManager[Any]:
    """Defining a flow leaves a note in Prefect's home, if it can."""
    settings = get_settings_context().settings
    return using_settings(settings.model_copy(update={"home": Path(os.devnull)}))


def context_without_task_run() -> Context:
    context = copy_context()
    context.run(TaskRunContext.__var__.set, None)  # type: ignore[arg-type]
    return context


def send_backlog() -> None:
    """Task runs and logs travel from threads that keep to the first server they see."""
    # In a thread with an event loop, `drain_all` would return without waiting.
    with ThreadPoolExecutor(1) as thread:
        for worker in (EventsWorker, APILogWorker):
            thread.submit(worker.drain_all, timeout=SEND_SECONDS).result()


@contextmanager
def quiet_console() -> Iterator[None]:
    """The logs still reach the server. On the terminal, truerate speaks in its own words."""

    workers = [logging.getLogger(worker.__name__) for worker in (EventsWorker, APILogWorker)]

    def not_prefects(record: logging.LogRecord) -> bool:
        return not record.name.startswith(("prefect", *(worker.name for worker in workers)))

    silenced: list[logging.Filterer] = [*workers]
    for name in ("", "prefect", "prefect._internal"):
        silenced += logging.getLogger(name).handlers
    for one in silenced:
        one.addFilter(not_prefects)
    try:
        yield
    finally:
        for one in silenced:
            one.removeFilter(not_prefects)


def server_app(temporary: bool) -> Any:
    from prefect.server.api.server import create_app

    return create_app(ephemeral=temporary, final=True)


async def migrate_server_database() -> None:
    from prefect.server.database import provide_database_interface

    await provide_database_interface().create_db()


async def finish_server_backlog() -> None:
    """Prefect's services write what they have read when they stop, but drop what they have not."""
    from prefect.server.utilities.messaging.memory import METRICS

    for _ in range(BACKLOG_SECONDS * 50):
        events = METRICS["events"]
        if events["consumed"] >= events["published"]:
            return
        await asyncio.sleep(0.02)
