"""What the platforms' modules share in gathering rows."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from truerate.traces.live.address import Period
from truerate.traces.readers.field_names import Record
from truerate.traces.readers.times import naive_utc

T = TypeVar("T")
_LONGEST_TRACE = timedelta(hours=1)


class Fetched(NamedTuple):
    trace_id: str
    row: Record


class FetchedStep(NamedTuple):
    trace_id: str
    is_root: bool
    start: datetime
    row: Record


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def widened(period: Period) -> Period:
    """Some servers filter steps by time, which would cut a trace at the period's edge in two."""
    return Period(period.start - _LONGEST_TRACE, period.end + _LONGEST_TRACE)


def of_traces_begun_in(
    period: Period, steps: Iterable[FetchedStep], scratch: Path
) -> Iterator[Fetched]:
    """A trace begins with its root, or with its first step if it has no root."""
    begun: dict[str, tuple[bool, datetime]] = {}
    start, end = map(naive_utc, period)
    with tempfile.TemporaryFile("w+", dir=scratch) as held:
        for step in steps:
            rank = (not step.is_root, naive_utc(step.start))
            begun[step.trace_id] = min(rank, begun.get(step.trace_id, rank))
            held.write(f"{json.dumps([step.trace_id, step.row])}\n")
        held.seek(0)
        for trace_id, row in map(json.loads, held):
            if start <= begun[trace_id][1] < end:
                yield Fetched(trace_id, row)
