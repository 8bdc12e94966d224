"""The project as it is on disk now. The command line can change it between any two requests."""

from pathlib import Path
from threading import Lock

from truerate.files import read_text
from truerate.project import Project
from truerate.store.store import store_exists


class LiveProject:
    def __init__(self, root: Path) -> None:
        self._lock = Lock()
        self._settings: str | None = None
        self._project = Project(root)

    def current(self) -> Project:
        with self._lock:
            settings = read_text(self._project.settings_path)
            if settings != self._settings or not store_exists(self._project.data_dir):
                self._project, self._settings = Project(self._project.root), settings
                self._project.store  # noqa: B018  (opened here, so that two requests share one)
            return self._project
