"""A few fields of every row of a source, without the cost of reading its traces."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from truerate.traces.faults import Faults
from truerate.traces.readers.options import ReadOptions
from truerate.traces.readers.skimming import Skimmer, Window
from truerate.traces.readers.staged_file import StagedFile
from truerate.traces.readers.staging import Stager
from truerate.traces.readers.trace_files import open_trace_files


def field_columns(
    source: str,
    options: ReadOptions,
    names: Sequence[str],
    windows: Sequence[Window],
    scratch: Path,
) -> Iterator[tuple[int, list[list[Any]]]]:
    """Batches of columns, the ids' and then the named fields', each after its window's number."""
    files = open_trace_files(source, options, scratch, Faults(skip_bad=True, live=True))
    with closing(StagedFile(scratch)) as unused:
        skimmer = Skimmer(files, Stager(options, unused), windows, names)
    return ((window, batch.columns) for window, _, batch in skimmer.parts())
