"""The project as it is on disk now. The command line can change it between any two requests."""

import os
import re
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property, lru_cache, partial
from pathlib import Path
from threading import Lock
from typing import Any

from truerate import sql
from truerate.files import read_text
from truerate.project import Project
from truerate.store.store import Store, store_exists
from truerate.store.table import Row
from truerate.store.tables import TABLES

MOST_KEPT = 200
_NAMED = re.compile(r"\{(stored\.)?(\w+)\}")
# It writes, reads files that are in no table, or depends on more than its tables.
_NOT_REPEATABLE = re.compile(r"\bCOPY\b|\bread_\w+\(|\b(now|random|uuid)\(|\bcurrent_(date|time)")


class RememberingStore(Store):
    """A page asks the same few queries many times, and a label changes only one table.

    An answer is used again only while each table that it read holds the very same files.
    """

    def __init__(self, folder: Path) -> None:
        self._kept: dict[Hashable, tuple[Hashable, list[Any]]] = {}
        super().__init__(folder)

    def tuples(self, query: str, **parameters: Any) -> list[tuple[Any, ...]]:
        return self._answer(None, query, parameters, partial(super().tuples, query, **parameters))

    def rows(self, model: type[Row], query: str, **parameters: Any) -> list[Row]:
        ask = partial(super().rows, model, query, **parameters)
        return self._answer(model, query, parameters, ask)

    def _answer(
        self, model: object, query: str, parameters: Mapping[str, Any], ask: Callable[[], list[Any]]
    ) -> list[Any]:
        if _NOT_REPEATABLE.search(query) or not _tables_read(query):
            return ask()
        key = (model, query, repr(parameters))
        # Listed before the query runs, so an answer is never older than its listing.
        files = tuple(self._listing(name) for name in _tables_read(query))
        kept = self._kept.get(key)
        if kept is None or kept[0] != files:
            if len(self._kept) >= MOST_KEPT:
                self._kept.clear()
            kept = self._kept[key] = (files, ask())
        return list(kept[1])

    def _listing(self, table: str) -> Hashable:
        with os.scandir(self.table_folder(TABLES[table])) as files:
            try:
                # `forget` replaces a file under the same name.
                return frozenset((one.name, one.inode(), one.stat().st_mtime_ns) for one in files)
            except FileNotFoundError:
                # Compaction is deleting files, so this listing must match no other.
                return object()


@lru_cache(maxsize=MOST_KEPT)
def _tables_read(query: str) -> tuple[str, ...]:
    found: set[str] = set()
    for stored, name in _NAMED.findall(query):
        found.update([name] if stored else _tables_read(sql.views()[name]))
    return tuple(sorted(found))


class _RememberingProject(Project):
    @cached_property
    def store(self) -> Store:
        return RememberingStore(self.data_dir)


class LiveProject:
    def __init__(self, root: Path) -> None:
        self._lock = Lock()
        self._settings: str | None = None
        self._project: Project = _RememberingProject(root)

    def current(self) -> Project:
        with self._lock:
            settings = read_text(self._project.settings_path)
            if settings != self._settings or not store_exists(self._project.data_dir):
                self._project, self._settings = _RememberingProject(self._project.root), settings
                self._project.store  # noqa: B018  (opened here, so that two requests share one)
            return self._project
