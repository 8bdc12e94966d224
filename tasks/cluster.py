"""Sends a run's calls to the Dask cluster that `project.dask_scheduler` names."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from prefect.settings import get_current_settings

from truerate.errors import BadInput, Incomplete
from truerate.judges import Limits, call_options
from truerate.models import CallOptions, Cluster, Endpoint, Outcome, Request, send_chunk
from truerate.project_folder import ProjectFolder
from truerate.tasks.options import in_prefect_run, task
from truerate.tasks.prefect_internals import context_without_task_run

CONNECT_SECONDS = 5
# A cluster that scales from zero needs time for its first worker.
WORKER_SECONDS = 300


@contextmanager
def calling(project: ProjectFolder, judge: str, limits: Limits | None) -> Iterator[CallOptions]:
    """The options for a task's calls. A cluster is reached only if a call must be made."""
    options = call_options(project, judge, limits)
    address = project.settings.project.dask_scheduler
    with ExitStack() as stack:
        yield replace(options, cluster=partial(_connect, address, stack)) if address else options


@task
def judge_chunk(endpoint: Endpoint, requests: list[Request]) -> list[Outcome]:
    return _send(endpoint, requests)


def _send(endpoint: Endpoint, requests: list[Request]) -> list[Outcome]:
    from distributed import secede

    # A chunk mostly waits on the model, so it gives its worker's thread to the next.
    secede()  # type: ignore[no-untyped-call]
    return send_chunk(endpoint, requests)


def _connect(address: str, stack: ExitStack) -> Cluster:
    try:
        from prefect_dask.client import PrefectDaskClient
    except ImportError:
        raise BadInput(
            "project.dask_scheduler needs the dask extra. Run: pip install 'truerate[dask]'"
        ) from None
    connect: Any = PrefectDaskClient
    try:
        client = stack.enter_context(
            connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
        )
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except ValueError as error:
        raise BadInput(
            f"project.dask_scheduler is not an address like tcp://HOST:8786: {error}"
        ) from None
    except OSError:
        raise Incomplete(
            f"No Dask scheduler with a worker answers at {address}. Start one, or take "
            "project.dask_scheduler out of truerate.toml, then run the same command again."
        ) from None
    executor = client.get_executor(pure=False)
    recorded = in_prefect_run() and _workers_can_reach_prefect(address)
    chunk: Callable[..., Any] = judge_chunk if recorded else _send
    # Chunks are submitted from another thread, and Prefect finds their flow run in the context.
    # The task's own run is left out, or its parameters would be sent along with every chunk.
    context = context_without_task_run()

    def submit(endpoint: Endpoint, requests: list[Request]) -> Future[list[Outcome]]:
        future: Future[list[Outcome]] = context.run(executor.submit, chunk, endpoint, requests)
        return future

    return submit


def _workers_can_reach_prefect(scheduler: str) -> bool:
    return _is_local(scheduler) or not _is_local(get_current_settings().api.url or "localhost")


def _is_local(address: str) -> bool:
    host = urlsplit(address if "://" in address else f"//{address}").hostname
    return host in ("127.0.0.1", "::1", "localhost")
