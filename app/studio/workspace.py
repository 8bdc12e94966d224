"""What one running studio holds, and what each request gets of it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Lock, Timer
from typing import Annotated

import duckdb
from fastapi import Depends, Request

from truerate.app.api import Project, Settings, is_project
from truerate.app.api.judge_view import JudgeView
from truerate.app.api.labels import Labelling
from truerate.app.studio.jobs import Jobs
from truerate.errors import TruerateError
from truerate.steps import Line

SETTLE_AFTER_SECONDS = 5


class Workspace:
    def __init__(self, root: Path, reviewer: str) -> None:
        self.root = root.resolve()
        if self.started:
            # This opens the store, so that the first requests do not each open their own.
            self.project.count_traces()
        self.reviewer = reviewer
        self.jobs = Jobs()
        # By tab and failure mode.
        self.sessions: dict[tuple[str, str | None], Labelling] = {}
        # Shown once, on the next page.
        self.notice: Sequence[Line] = ()
        self._settling: Timer | None = None
        self._lock = Lock()

    @property
    def started(self) -> bool:
        return is_project(self.root)

    @cached_property
    def project(self) -> Project:
        return Project(self.root, progress=False)

    def notify(self, *lines: Line) -> None:
        """For the owner."""
        self.notice = lines

    def settle_soon(self, session: Labelling) -> None:
        """Settling holds the store's lock, so it waits for a pause between labels."""
        with self._lock:
            if self._settling:
                self._settling.cancel()
            self._settling = Timer(SETTLE_AFTER_SECONDS, _settle, [session])
            self._settling.daemon = True
            self._settling.start()

    def close(self) -> None:
        self.jobs.close()
        if self._settling:
            self._settling.cancel()
            self._settling.join()
            _settle(*self._settling.args)


def _settle(session: Labelling) -> None:
    # Labels that are left waiting stay sealed, and the next step that needs them places them.
    with suppress(TruerateError, OSError, duckdb.IOException):
        session.settle()


@dataclass(frozen=True)
class Visit:
    request: Request
    workspace: Workspace

    @property
    def project(self) -> Project:
        return self.workspace.project

    @property
    def settings(self) -> Settings | None:
        return self.project.settings if self.workspace.started else None

    def take_notice(self) -> Sequence[Line]:
        notice, self.workspace.notice = self.workspace.notice, ()
        return notice


class NotStarted(Exception):
    """The page needs a project, and the folder has none yet."""


def _visit(request: Request) -> Visit:
    workspace: Workspace = request.app.state.workspace
    if not (workspace.started or request.url.path.startswith("/start")):
        raise NotStarted
    return Visit(request, workspace)


Visiting = Annotated[Visit, Depends(_visit)]


def _judge(visit: Visiting, judge: str) -> JudgeView:
    return visit.project.view(judge)


Judge = Annotated[JudgeView, Depends(_judge)]
