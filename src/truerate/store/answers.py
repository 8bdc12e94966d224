"""Answers to queries, kept while the tables that they read hold the very same files.

A command or a page asks the same few questions many times, and a write changes only one table.
"""

import os
import re
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

from truerate.store.views import tables_read

MOST_ANSWERS = 200
MOST_ROWS = 50_000
# It writes, reads files that are in no table, or depends on more than its tables.
_NOT_REPEATABLE = re.compile(r"\bCOPY\b|\bread_\w+\(|\b(now|random|uuid)\(|\bcurrent_(date|time)")


class Answers:
    def __init__(self, tables_folder: Path) -> None:
        self._folder = tables_folder
        self._kept: dict[Hashable, tuple[Hashable, list[Any]]] = {}

    def to(self, query: str, details: object, ask: Callable[[], list[Any]]) -> list[Any]:
        """`details` is all else that decides the answer, such as the query's parameters."""
        if _NOT_REPEATABLE.search(query) or not tables_read(query):
            return ask()
        key = (query, repr(details))
        # Listed before the query runs, so an answer is never older than its listing.
        files = tuple(map(self._listing, tables_read(query)))
        kept = self._kept.get(key)
        if kept is not None and kept[0] == files:
            return list(kept[1])
        rows = ask()
        if len(self._kept) >= MOST_ANSWERS:
            self._kept.clear()
        if len(rows) <= MOST_ROWS:
            self._kept[key] = (files, rows)
        return list(rows)

    def _listing(self, table: str) -> Hashable:
        with os.scandir(self._folder / table) as files:
            try:
                # `forget` replaces a file under the same name.
                return frozenset((one.name, one.inode(), one.stat().st_mtime_ns) for one in files)
            except FileNotFoundError:
                # Compaction is deleting files, so this listing must match no other.
                return object()
