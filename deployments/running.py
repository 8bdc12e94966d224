"""Where a flow runs: inside the caller's own flow, on the configured server, or on none."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from inspect import unwrap
from threading import Lock
from types import FunctionType
from typing import Any, ParamSpec, TypeVar

from prefect import Flow, Task

from truerate.deployments.server import (
    configured_server,
    own_server,
    prefect_home,
    server_is_configured,
)
from truerate.project_folder import ProjectFolder
from truerate.tasks.options import Crash, in_prefect_run

P = ParamSpec("P")
R = TypeVar("R")

# Prefect sends a whole process's task runs to one server.
_one_temporary_server = Lock()


def run_flow(flow: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
    """It starts no server, since a single step is not worth the seconds that takes."""
    if in_prefect_run():
        return flow(*args, **kwargs)
    if not server_is_configured():
        result: R = _call_plainly(flow, *args, **kwargs)
        return result
    with configured_server():
        try:
            return flow(*args, **kwargs)
        except Crash as crash:
            original = crash.original
        raise original


@contextmanager
def on_server(project: ProjectFolder) -> Iterator[None]:
    """Inside it, `run_flow` has the configured server, or else a temporary one."""
    if in_prefect_run() or server_is_configured():
        yield
    else:
        with _one_temporary_server, own_server(prefect_home(project)):
            yield


def _call_plainly(step: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Run a flow or task's function, and those that it names, without Prefect's engine.

    `flow.fn` alone is not enough: the first task that it calls would start a server. So a copy of
    the function runs, for which each flow and task in its module is such a plain call too.
    """
    body = unwrap(step.fn)
    names = {
        name: partial(_call_plainly, value) if isinstance(value, Flow | Task) else value
        for name, value in body.__globals__.items()
    }
    plain = FunctionType(body.__code__, names, None, body.__defaults__, body.__closure__)
    plain.__kwdefaults__ = body.__kwdefaults__
    return plain(*args, **kwargs)
