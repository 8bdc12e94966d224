"""The Prefect flows that deployments name. `truerate serve` and workers run the same two."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from prefect import get_run_logger
from prefect.runtime import flow_run

from truerate.errors import TruerateError
from truerate.flows import monitoring, revalidation
from truerate.steps import Line
from truerate.tasks.lifeline import end_with_serve
from truerate.tasks.options import flow
from truerate.values import now
from truerate.watching import Watcher, watched_by

# `truerate serve` shows this logger on its terminal, and none of Prefect's.
_served = logging.getLogger("truerate.served")


@flow(name="truerate-monitor")
def monitor(project_dir: str, name: str | None = None) -> None:
    """Sample the newest window and any that were missed, store the rates, and raise alerts."""
    # Prefect's time is of its own class, which the store cannot name a sample by.
    due = datetime.fromtimestamp(flow_run.scheduled_start_time.timestamp(), UTC)
    with _unattended():
        # A worker's clock can be just behind the server's.
        monitoring.monitor.fn(project_dir, name, max(due.replace(tzinfo=None), now()))


@flow(name="truerate-revalidate")
def revalidate(project_dir: str, judge: str) -> None:
    """Run a tuning round if the judge has changed, and compare it with the last."""
    with _unattended():
        revalidation.revalidate.fn(project_dir, judge)


class _Log(Watcher):
    def __init__(self) -> None:
        self._logger = get_run_logger()

    def note(self, text: Line) -> None:
        self._logger.info(str(text))
        _show(str(text))


def _show(text: str) -> None:
    _served.info(f"{now():%Y-%m-%d %H:%M:%S} UTC  {text}")


@contextmanager
def _unattended() -> Iterator[None]:
    end_with_serve()
    try:
        with watched_by(_Log()):
            yield
    except TruerateError as stop:
        # A service's output is kept in logs, where an excerpt of a trace does not belong.
        _show(f"Stopped: {stop.advice}" + (" Run it by hand to see more." if stop.excerpt else ""))
        raise
    except Exception:
        _show("The run crashed. Prefect's UI has its log.")
        raise
