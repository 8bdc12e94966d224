"""Merging a table's small files, since query time grows with their number.

A reader that lists the folder while files come and go can miss both a merged file and its
inputs. So the inputs stay until the next merge, and the views drop the repeats by key.
"""

import math
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from truerate.files import read_text, write_text
from truerate.store.table import Table
from truerate.store.views import distinct_rows

if TYPE_CHECKING:
    from truerate.store.store import Store

FILES_TO_MERGE = 16
SMALL_BYTES = 256 * 1024
LARGE_BYTES = 32 * 1024 * 1024


def compact(store: "Store", table: Table[Any]) -> None:
    """Call with the store's lock held."""
    folder = store.table_folder(table)
    merged_list = folder / "merged.txt"
    merged = set(read_text(merged_list).split()) if merged_list.exists() else set()
    inputs = _crowded_tier([file for file in store.files(table) if file.name not in merged])
    if not inputs:
        return
    with store.scratch() as scratch:
        store.copy_to(scratch / "merged", distinct_rows(table.name, inputs))
        for name in merged:
            (folder / name).unlink(missing_ok=True)
        store.place(table, scratch / "merged")
    write_text(merged_list, "\n".join(file.name for file in inputs))


def _crowded_tier(files: list[Path]) -> list[Path]:
    """Files of a like size, so that a row is rewritten a few times and not at every merge."""
    tiers = defaultdict(list)
    for file in files:
        size = file.stat().st_size
        if size < LARGE_BYTES:
            tiers[math.ceil(math.log(max(size / SMALL_BYTES, 1), 8))].append(file)
    return next((tier for tier in tiers.values() if len(tier) >= FILES_TO_MERGE), [])
