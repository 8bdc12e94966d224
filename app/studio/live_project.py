"""The project as it is on disk now. The command line can change it between any two requests."""

from pathlib import Path
from threading import Lock

from truerate.files import read_text
from truerate.project_folder import ProjectFolder
from truerate.projects import open_project
from truerate.store import store_exists


class LiveProject:
    def __init__(self, root: Path) -> None:
        self._lock = Lock()
        self._settings: str | None = None
        self._project = open_project(root)

    def current(self) -> ProjectFolder:
        with self._lock:
            settings = read_text(self._project.settings_path)
            if settings != self._settings or not store_exists(self._project.data_dir):
                self._project, self._settings = open_project(self._project.root), settings
                self._project.store  # noqa: B018  (opened here, so that two requests share one)
            return self._project
