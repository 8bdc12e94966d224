"""A uniform, reproducible sample of a source that is too large to load."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from truerate.errors import BadInput
from truerate.traces.readers.options import ReadOptions
from truerate.traces.readers.reader import Choice, read_source


@dataclass(frozen=True)
class DrawnSample:
    # Parquet with TRACE_COLUMNS, one row for each trace id.
    path: Path
    size: int
    # Traces in the source and window.
    population: int
    notes: tuple[str, ...]
    # Rows beside those that could not be read, and may have been traces.
    unreadable: int = 0


def draw_sample(
    source: str,
    options: ReadOptions,
    *,
    size: int | None,
    seed: str,
    scratch: Path,
    window: tuple[datetime, datetime] | None = None,
) -> DrawnSample:
    """Draws `size` traces (None for all) whose time is in [start, end)."""
    if size is not None and size < 1:
        raise BadInput(f"A sample needs at least one trace, not {size}.")
    choice = Choice(size, seed, window, live=True)
    staged = read_source(source, options, scratch=scratch, choice=choice)
    return DrawnSample(staged.path, staged.traces, staged.population, staged.notes)
