"""The project as it is on disk now. The command line can change it between any two requests."""

import os
from collections.abc import Callable, Hashable
from pathlib import Path
from threading import Lock
from typing import Any, Concatenate, ParamSpec, TypeVar

from truerate.files import read_text
from truerate.project import Project
from truerate.protocol.example_files import examples_path
from truerate.protocol.lockfile import LOCK_FILE
from truerate.store.store import store_exists
from truerate.store.tables import TABLES

P = ParamSpec("P")
R = TypeVar("R")

MOST_KEPT = 64


class Snapshot:
    """Keeps the library's answers for as long as none of the project's files changes."""

    def __init__(self, project: Project, stamp: dict[str, Hashable]) -> None:
        self.project, self.stamp = project, stamp
        self._kept: dict[Hashable, Any] = {}

    def read(
        self, function: Callable[Concatenate[Project, P], R], *args: P.args, **kwargs: P.kwargs
    ) -> R:
        key = (function, args, tuple(kwargs.items()))
        try:
            answer: R = self._kept[key]
        except KeyError:
            answer = function(self.project, *args, **kwargs)
            if len(self._kept) >= MOST_KEPT:
                self._kept.clear()
            self._kept[key] = answer
        return answer


class Snapshots:
    def __init__(self, root: Path) -> None:
        self._lock = Lock()
        self._settings = ""
        self._last = Snapshot(Project(root), {})

    def current(self) -> Snapshot:
        with self._lock:
            project = self._last.project
            settings = read_text(project.settings_path)
            if settings != self._settings or not store_exists(project.data_dir):
                project = Project(project.root)
            stamp = _stamp(project)
            if project is not self._last.project or stamp != self._last.stamp:
                self._settings, self._last = settings, Snapshot(project, stamp)
            return self._last


def _stamp(project: Project) -> dict[str, Hashable]:
    """Times of change are too coarse to tell two quick writes apart, so none is used."""
    texts = [project.root / LOCK_FILE]
    for name, judge in project.settings.judges.items():
        texts += [project.root / judge.prompt, examples_path(project, name)]
    stamp: dict[str, Hashable] = {str(path): path.is_file() and path.read_bytes() for path in texts}
    for name, table in TABLES.items():
        # A table's file never changes in place: a rewrite puts a new one under the same name.
        with os.scandir(project.store.table_folder(table)) as files:
            stamp[name] = frozenset((file.name, file.inode()) for file in files)
    return stamp
