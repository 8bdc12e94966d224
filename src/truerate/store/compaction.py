"""Merging a table's small files, since query time grows with their number.

A reader that lists the folder while files come and go can miss both a merged file and its
inputs. So the inputs stay until the next merge, and the views drop the repeats by key.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from truerate.files import read_text, write_text

FILES_TO_MERGE = 16
SMALL_BYTES = 256 * 1024
LARGE_BYTES = 32 * 1024 * 1024


def files_to_merge(folder: Path, files: list[Path]) -> list[Path]:
    merged = _merged_last(folder)
    return _crowded_tier([file for file in files if file.name not in merged])


@contextmanager
def replacing(folder: Path, inputs: list[Path]) -> Iterator[None]:
    """Place the merged file inside this, with the store's lock held."""
    for name in _merged_last(folder):
        (folder / name).unlink(missing_ok=True)
    yield
    write_text(folder / "merged.txt", "\n".join(file.name for file in inputs))


def _merged_last(folder: Path) -> set[str]:
    path = folder / "merged.txt"
    return set(read_text(path).split()) if path.exists() else set()


def _crowded_tier(files: list[Path]) -> list[Path]:
    """Files of a like size, so that a row is rewritten a few times and not at every merge."""
    tiers = defaultdict(list)
    for file in files:
        size = file.stat().st_size
        if size < LARGE_BYTES:
            tiers[math.ceil(math.log(max(size / SMALL_BYTES, 1), 8))].append(file)
    return next((tier for tier in tiers.values() if len(tier) >= FILES_TO_MERGE), [])
