"""What one running studio holds, and what each request gets of it."""

import getpass
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Lock, Timer
from typing import Annotated
from urllib.parse import unquote

import duckdb
from fastapi import Depends, Request

from truerate.app.api import Project, Settings, is_project
from truerate.app.api.judge_view import JudgeView
from truerate.app.api.labels import Labelling
from truerate.app.api.team import Roster
from truerate.app.studio.jobs import Jobs
from truerate.errors import TruerateError
from truerate.steps import Line

SETTLE_AFTER_SECONDS = 5
# A team at work never pauses.
SETTLE_WITHIN_SECONDS = 60
_FAULTS = (TruerateError, OSError, duckdb.IOException)


class Workspace:
    def __init__(self, root: Path, reviewer: str | None, url: str) -> None:
        self.root, self.url = root.resolve(), url
        # Where the links that were sent point, if the studio is no longer there.
        self.links_point_to: str | None = None
        if self.started:
            # This opens the store, so that the first requests do not each open their own.
            self.project.count_traces()
        remembered = self.roster.owner if self.started else None
        # The owner's name in a tab that has not chosen one.
        self.reviewer = Roster.checked_name(reviewer or remembered or getpass.getuser())
        self.jobs = Jobs()
        # By whether invited, name, tab and failure mode.
        self.sessions: dict[tuple[bool, str, str, str | None], Labelling] = {}
        # By invited reviewer, and None for the owner. Each is shown once, on their next page.
        self.notices: dict[str | None, Sequence[Line]] = {}
        self._settling: Timer | None = None
        self._unsettled_since: float | None = None
        self._lock = Lock()

    @property
    def started(self) -> bool:
        return is_project(self.root)

    @cached_property
    def project(self) -> Project:
        project = Project(self.root, progress=False)
        self.links_point_to = self.roster.serve_at(self.url)
        return project

    @cached_property
    def roster(self) -> Roster:
        return Roster(self.root)

    def holder_of(self, cookie: str) -> str | None:
        """Nobody is let in on a list that cannot be read."""
        with suppress(*_FAULTS):
            return self.roster.holder_of(cookie)
        return None

    def notify(self, *lines: Line) -> None:
        """For the owner."""
        self.notices[None] = lines

    def settle_soon(self, session: Labelling) -> None:
        """Settling holds the store's lock, so it waits for a pause between labels."""
        with self._lock:
            if self._settling:
                self._settling.cancel()
            self._unsettled_since = self._unsettled_since or time.monotonic()
            left = self._unsettled_since + SETTLE_WITHIN_SECONDS - time.monotonic()
            self._settling = Timer(min(SETTLE_AFTER_SECONDS, left), self._settle, [session])
            self._settling.daemon = True
            self._settling.start()

    def close(self) -> None:
        self.jobs.close()
        if self._settling:
            self._settling.cancel()
            self._settling.join()
            self._settle(*self._settling.args)
        for session in self.sessions.values():
            with suppress(*_FAULTS):
                session.leave()

    def _settle(self, session: Labelling) -> None:
        self._unsettled_since = None
        # Labels that are left waiting stay sealed, and the next step that needs them places them.
        with suppress(*_FAULTS):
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

    @property
    def invited(self) -> str | None:
        """The name on the visitor's link. None for the owner."""
        name: str | None = self.request.state.invited
        return name

    @property
    def reviewer(self) -> str:
        """The name that labels are kept with. Each of the owner's tabs sends its own."""
        if self.invited:
            return self.invited
        of_tab = unquote(self.request.headers.get("truerate-reviewer", ""))
        return Roster.checked_name(of_tab) if of_tab else self.workspace.reviewer

    def notify(self, *lines: Line) -> None:
        self.workspace.notices[self.invited] = lines

    def take_notice(self) -> Sequence[Line]:
        return self.workspace.notices.pop(self.invited, ())


class NotStarted(Exception):
    """The page needs a project, and the folder has none yet."""


async def _visit(request: Request) -> Visit:
    workspace: Workspace = request.app.state.workspace
    if not (workspace.started or request.url.path.startswith("/start")):
        raise NotStarted
    return Visit(request, workspace)


Visiting = Annotated[Visit, Depends(_visit)]


def _judge(visit: Visiting, judge: str) -> JudgeView:
    return visit.project.view(judge)


Judge = Annotated[JudgeView, Depends(_judge)]
