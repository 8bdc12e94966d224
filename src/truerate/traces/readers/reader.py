"""The one reader behind `import`, `check`, `estimate --traces` and scheduled sources."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from truerate.traces.faults import Faults
from truerate.traces.model import Trace
from truerate.traces.readers.field_names import plain_name
from truerate.traces.readers.intake import Gatherer, Tally
from truerate.traces.readers.label_reading import FoundLabel
from truerate.traces.readers.options import ReadOptions
from truerate.traces.readers.required_fields import check_asked_fields, check_head
from truerate.traces.readers.row_order import Ranking, rankings
from truerate.traces.readers.skimming import Skimmer, Window
from truerate.traces.readers.staged_file import StagedFile
from truerate.traces.readers.staging import Stager
from truerate.traces.readers.trace_files import TraceFile, open_trace_files
from truerate.wording import counted

_MOST_ROWS_HELD = 50_000


@dataclass(frozen=True)
class Choice:
    """Which of a source's traces to take."""

    size: int | None = None
    seed: str = ""
    window: Window | None = None
    # The source is a log, whose last line may be half written.
    live: bool = False


@dataclass(kw_only=True)
class Staged(Tally):
    # Parquet with TRACE_COLUMNS, one row for each trace id.
    path: Path
    traces: int
    # The traces that there were to choose from.
    population: int
    labels: tuple[FoundLabel, ...]
    # The values that they were read from, as `word_of` spells them.
    label_words: frozenset[str]
    files: int
    formats: tuple[str, ...]
    skipped: int
    notes: tuple[str, ...]


def read_source(
    source: str, options: ReadOptions, *, scratch: Path, choice: Choice | None = None
) -> Staged:
    """Stages the traces of a file, folder, glob or s3:// address in `scratch`."""
    choice = choice or Choice()
    faults = Faults(skip_bad=options.skip_bad, live=choice.live)
    files = open_trace_files(source, options, scratch, faults)
    notes: list[str] = []
    with closing(StagedFile(scratch)) as staged:
        gatherer = Stager(options, staged)
        tally = gatherer.tally
        for file in files:
            check_head(file, gatherer, options)
        unread = 0
        if choice.size is None and choice.window is None:
            for file in files:
                gatherer.take_all(file)
        else:
            skimmer = Skimmer(files, gatherer, [choice.window] if choice.window else [])
            (ranking,) = rankings(skimmer, [choice.seed])
            unread = _take_first(ranking, choice.size, gatherer, staged)
            notes += skimmer.notes()
    notes += finish_reading(source, files, gatherer)
    notes += gatherer.understanding.check(source, live=choice.live)
    for part in ("input", "output"):
        saved, used = getattr(options.saved, part), tally.fields_used.get(part)
        stood_in = saved and used and plain_name(saved) != plain_name(used)
        if stood_in and not getattr(options.fields, part):
            notes.append(f"The {part} is read from {used!r}, as there is no field {saved!r}.")
    return Staged(
        path=staged.path,
        traces=staged.count,
        population=staged.count + unread,
        labels=tuple(gatherer.labels),
        label_words=frozenset(x for one in gatherer.label_readers for x in one.words.in_use),
        files=sum(file.count for file in files),
        formats=tuple(dict.fromkeys(file.description for file in files)),
        **vars(tally),
        skipped=faults.skipped,
        notes=(*faults.notes(), *notes, *tally.remarks()),
    )


def finish_reading(
    source: str, files: list[TraceFile], gatherer: Gatherer, *, may_be_empty: bool = False
) -> list[str]:
    """Checks what only the whole source can show, and gives notes on it."""
    for file in files:
        file.check_unchanged()
    notes = [note for file in files for note in file.file.notes()]
    if files:
        if gatherer.filter:
            notes += gatherer.filter.finish(source, gatherer.tally.keys, may_be_empty=may_be_empty)
        check_asked_fields(source, gatherer, files)
        for reader in gatherer.label_readers:
            reader.check_complete(source)
            gatherer.tally.fields_used |= reader.fields_used
    if passed_over := sum(file.passed_over for file in files):
        notes += [
            f"Passed over {counted(passed_over, 'row')} with neither a trace nor a score, "
            "such as failed calls."
        ]
    return notes


def _take_first(ranking: Ranking, size: int | None, gatherer: Gatherer, staged: StagedFile) -> int:
    """Takes traces in order of rank until there are enough, and says how many it never read."""
    if size is None or size >= len(ranking):
        for row in ranking.all_rows():
            gatherer.take(*row)
        return 0
    rank = 0
    while staged.count < size and rank < len(ranking):
        # Each round is a pass over the files, so ask for enough to cover empty and repeated rows.
        rows_per_trace = (rank + 1) / (staged.count + 1)
        ahead = min(int((size - staged.count) * rows_per_trace * 1.1) + 50, _MOST_ROWS_HELD)
        for rows in ranking.rows(rank, rank + ahead):
            if staged.count == size:
                break
            rank += 1
            for row in rows:
                gatherer.take(*row)
    return len(ranking) - rank


def staged_traces(path: Path) -> Iterator[Trace]:
    return map(Trace.from_row, parquet_rows(path))


def parquet_rows(path: Path) -> Iterator[dict[str, Any]]:
    with pq.ParquetFile(path) as file:
        for batch in file.iter_batches(1024):
            yield from batch.to_pylist()
