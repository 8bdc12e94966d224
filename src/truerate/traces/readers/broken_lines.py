"""Placing a log's broken lines in time, since their own times cannot be read."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from truerate.traces.readers.skimming import Window
from truerate.traces.readers.times import naive_utc
from truerate.traces.readers.understanding import TOO_MANY_TO_BE_CHANCE

_WHERE = re.compile(r"(.*?)(?:, \w+ (\d+))?", re.S)


def broken_in_windows(
    broken: Mapping[str, int],
    edges: Mapping[str, list[tuple[int, datetime]]],
    windows: Sequence[Window],
) -> list[int]:
    """A broken line counts in every window between the times of the readable rows beside it."""
    ordered = {name: sorted(rows) for name, rows in edges.items()}
    gaps: Counter[tuple[str, int]] = Counter()
    for where, rows in broken.items():
        name, place = _WHERE.fullmatch(where).groups()  # type: ignore[union-attr]
        gaps[name, bisect_left(ordered.get(name, []), (int(place or 2**62),))] += rows
    latest = max(end for _, end in windows) - timedelta(microseconds=1)
    counts = [0] * len(windows)
    for (name, at), rows in gaps.items():
        readable = ordered.get(name, [])
        times = [time for _, time in readable[max(at - 1, 0) : at + 1]]
        # A log that broke for good has gone on being written since its last readable row.
        if not times or (at == len(readable) and rows >= TOO_MANY_TO_BE_CHANCE):
            times.append(min(_last_written(name), latest))
        for number, (start, end) in enumerate(windows):
            counts[number] += rows * (start <= max(times) and min(times) < end)
    return counts


def _last_written(name: str) -> datetime:
    with suppress(OSError):
        return naive_utc(datetime.fromtimestamp(Path(name).stat().st_mtime, UTC))
    return datetime.max
