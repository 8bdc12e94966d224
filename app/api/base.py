"""What all of a project's methods share."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import wraps
from inspect import isfunction
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from truerate import deployments
from truerate.app.api.argument_types import with_typed_arguments
from truerate.app.api.calls import api_call
from truerate.app.api.data import Data, as_source
from truerate.arguments import within
from truerate.judges import Limits
from truerate.project_folder import ProjectFolder
from truerate.projects import open_project, project_root

P = ParamSpec("P")
R = TypeVar("R")


class ProjectBase:
    def __init__(self, folder: str | Path = ".", *, progress: bool = True) -> None:
        self._progress = progress
        with api_call(progress):
            self.root = project_root(folder)

    def __init_subclass__(cls) -> None:
        """Every public method runs inside `api_call`, so that none can forget to."""
        for name, method in list(vars(cls).items()):
            if isfunction(method) and not name.startswith("_"):
                setattr(cls, name, _as_api_call(with_typed_arguments(method)))

    def __repr__(self) -> str:
        return f"truerate.Project({str(self.root)!r})"

    def _open(self) -> ProjectFolder:
        """The files as they are now: a person can edit them between any two calls."""
        return open_project(self.root)

    def _source(self, data: Data) -> AbstractContextManager[str]:
        """A path for any data, good until the block ends. A flow takes this, never the rows."""
        return as_source(data, lambda: self._open().store.scratch())

    def _source_if_given(self, data: Data | None) -> AbstractContextManager[str | None]:
        return nullcontext() if data is None else self._source(data)

    @contextmanager
    def _source_for_many(self, data: Data | None) -> Iterator[str | None]:
        """One that can be read again for each judge, even if it came through a pipe."""
        with self._source_if_given(data) as source:
            if source is None or not Path(source).is_fifo():
                yield source
                return
            with self._open().store.scratch() as scratch, Path(source).open("rb") as pipe:
                with (copy := scratch / Path(source).name).open("wb") as file:
                    shutil.copyfileobj(pipe, file)
                yield str(copy)

    def _run(self, flow: Callable[Concatenate[str, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Run a flow on the configured Prefect server, or else on none.

        Inside the caller's own flow it is a subflow. Import it in the method that runs it, since
        that imports Prefect.
        """
        return deployments.run_flow(flow, str(self.root), *args, **kwargs)

    def _on_server(self) -> AbstractContextManager[None]:
        """Inside it, `_run` uses the configured Prefect server, or else a temporary one."""
        return deployments.on_server(self._open())


def limits_of(max_cost: float | None, max_calls: int | None) -> Limits:
    within(0, max_cost=max_cost, max_calls=max_calls)
    return Limits(max_cost=max_cost, max_calls=max_calls)


def _as_api_call(method: Callable[..., R]) -> Callable[..., R]:
    @wraps(method)
    def call(self: ProjectBase, /, *args: Any, **kwargs: Any) -> R:
        with api_call(self._progress):
            return method(self, *args, **kwargs)

    return call
