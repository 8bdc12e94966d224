"""What all of a project's methods share."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from truerate.project_folder import ProjectFolder
from truerate.projects import open_project

P = ParamSpec("P")
R = TypeVar("R")


class ProjectBase:
    def __init__(self, folder: str | Path = ".") -> None:
        self.root = open_project(folder).root

    def __repr__(self) -> str:
        return f"truerate.Project({str(self.root)!r})"

    def _open(self) -> ProjectFolder:
        """The files as they are now: a person can edit them between any two calls."""
        return open_project(self.root)

    def _run(self, flow: Callable[Concatenate[str, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Run a flow on the configured Prefect server, or else on none.

        Inside the caller's own flow it is a subflow. Import it in the method that runs it, since
        that imports Prefect.
        """
        from truerate.flows.dag import on_prefect_if_configured

        with on_prefect_if_configured(self._open()):
            return flow(str(self.root), *args, **kwargs)

    def _on_server(self) -> AbstractContextManager[None]:
        """Inside it, `_run` uses the configured Prefect server, or else a temporary one."""
        from truerate.flows.dag import always_on_prefect

        return always_on_prefect(self._open())
