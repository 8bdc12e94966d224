"""What one running studio holds, and what each request gets of it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock, Timer
from typing import Annotated

import duckdb
from fastapi import Depends, Request

from truerate.app.studio.jobs import Jobs
from truerate.app.studio.live_project import LiveProject
from truerate.app.studio.sittings import Sitting, Tab
from truerate.errors import TruerateError
from truerate.project_folder import ProjectFolder
from truerate.projects import settle_labels

SETTLE_AFTER_SECONDS = 5


class Workspace:
    def __init__(self, root: Path, reviewer: str) -> None:
        self.name = root.name
        self.reviewer = reviewer
        self.live = LiveProject(root)
        self.jobs = Jobs()
        self.sittings: dict[tuple[Tab, str | None], Sitting] = {}
        self.labelling = Lock()
        # Shown once, on the next page.
        self.notice: str | None = None
        self._settling: Timer | None = None

    def settle_soon(self) -> None:
        """Settling holds the store's lock, so it waits for a pause between labels."""
        if self._settling:
            self._settling.cancel()
        self._settling = Timer(SETTLE_AFTER_SECONDS, self._settle)
        self._settling.daemon = True
        self._settling.start()

    def close(self) -> None:
        self.jobs.close()
        if self._settling:
            self._settling.cancel()
            self._settling.join()
            self._settle()

    def _settle(self) -> None:
        # Labels that are left waiting stay sealed, and the next step that needs them places them.
        with suppress(TruerateError, OSError, duckdb.IOException):
            project = self.live.current()
            for mode in project.settings.modes:
                settle_labels(project, mode)


@dataclass(frozen=True)
class Visit:
    request: Request
    workspace: Workspace
    project: ProjectFolder


def _visit(request: Request) -> Visit:
    workspace: Workspace = request.app.state.workspace
    return Visit(request, workspace, workspace.live.current())


Visiting = Annotated[Visit, Depends(_visit)]
