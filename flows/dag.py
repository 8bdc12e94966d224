"""A DAG, written once: it runs as a Prefect flow on a server, or as plain calls with none."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

from truerate.flows.server import prefect_server, server_is_configured
from truerate.project_folder import ProjectFolder
from truerate.tasks.stage import hold_projects, on_prefect

if TYPE_CHECKING:
    from prefect import Flow

P = ParamSpec("P")
R = TypeVar("R")


class Dag(Generic[P, R]):
    """Prefect stores a flow's parameters, so they are paths, names and numbers only."""

    def __init__(self, fn: Callable[P, R]) -> None:
        self.fn = fn

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if not on_prefect.get():
            return self.fn(*args, **kwargs)
        result: R = self.flow(*args, **kwargs)
        return result

    @cached_property
    def flow(self) -> "Flow[..., Any]":
        from prefect import Flow

        @wraps(self.fn)
        def body(*args: P.args, **kwargs: P.kwargs) -> R:
            with using_prefect():
                return self.fn(*args, **kwargs)

        return Flow(body, name=self.fn.__name__.replace("_", "-"), persist_result=False)


def dag(fn: Callable[P, R]) -> Dag[P, R]:
    return Dag(fn)


def prefect_home(project: ProjectFolder) -> Path:
    return project.data_dir / "prefect"


@contextmanager
def always_on_prefect(project: ProjectFolder) -> Iterator[None]:
    """DAGs called inside run on the configured server, or else on a temporary one."""
    project.store  # noqa: B018  (opening it first makes the data folder, ignored by git)
    try:
        with prefect_server(prefect_home(project)), using_prefect():
            yield
    finally:
        hold_projects()


@contextmanager
def on_prefect_if_configured(project: ProjectFolder) -> Iterator[None]:
    """For single steps, which are not worth the seconds that starting a server takes."""
    if server_is_configured() and not on_prefect.get():
        with always_on_prefect(project):
            yield
    else:
        yield


@contextmanager
def using_prefect() -> Iterator[None]:
    token = on_prefect.set(True)
    try:
        yield
    finally:
        on_prefect.reset(token)
