"""Samples of many windows from one reading of a log, which nobody is there to mend."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from truerate.traces.faults import Faults
from truerate.traces.readers.broken_lines import broken_in_windows
from truerate.traces.readers.options import ReadOptions
from truerate.traces.readers.reader import finish_reading
from truerate.traces.readers.required_fields import check_head
from truerate.traces.readers.row_order import (
    ROWS_PER_ID,
    PlacedRow,
    Ranking,
    placed_rows,
    rankings,
)
from truerate.traces.readers.sample import DrawnSample
from truerate.traces.readers.skimming import NoTimes, Skimmer, Window
from truerate.traces.readers.staged_file import StagedFile
from truerate.traces.readers.staging import Stager
from truerate.traces.readers.trace_files import TraceFile, open_trace_files
from truerate.values import digest
from truerate.wording import counted

_MOST_TRACES_HELD = 20_000


def draw_windows(
    source: str,
    options: ReadOptions,
    *,
    size: int | None,
    seeds: Mapping[Window, str],
    scratch: Path,
    times_optional: bool = False,
) -> tuple[list[DrawnSample], list[str]]:
    """A sample for each window of `seeds`, and notes on the whole source.

    With `times_optional`, a source whose traces have no times holds only the one window's.
    """
    faults, windows = Faults(skip_bad=True, live=True), list(seeds)
    files = open_trace_files(source, options, scratch, faults)
    with closing(StagedFile(scratch)) as unused:
        gatherer = Stager(options, unused)
    for file in files:
        check_head(file, gatherer, options)
    try:
        ranked = rankings(skimmer := Skimmer(files, gatherer, windows), list(seeds.values()))
    except NoTimes:
        if not times_optional:
            raise
        ranked = rankings(skimmer := Skimmer(files, gatherer, ()), list(seeds.values()))
    # All that a command prints for one window is that window's.
    broken = (
        [faults.skipped]
        if times_optional
        else broken_in_windows(faults.skipped_places(), skimmer.edges, windows)
    )
    samples = []
    # Enough to cover rows that are empty or bad.
    ahead = min(int(size * 1.1) + 50, _MOST_TRACES_HELD) if size else _MOST_TRACES_HELD
    for ranking, held, undated in zip(ranked, _held(files, ranked, ahead), broken, strict=True):
        with closing(StagedFile(scratch)) as staged:
            draw = _Draw(options, staged)
            draw.fill(_in_order(files, ranking, ahead, held), size or len(ranking) * ROWS_PER_ID)
        samples.append(draw.sample(source, len(ranking), undated))
    notes = finish_reading(source, files, gatherer, may_be_empty=True)
    return samples, [*notes, *faults.notes(), *skimmer.notes()]


def _held(
    files: Sequence[TraceFile], ranked: Sequence[Ranking], ahead: int
) -> Iterator[dict[int, PlacedRow]]:
    """For each ranking, its first rows. Many windows share each pass over the files."""
    together = _MOST_TRACES_HELD // max(1, min(ahead, max(map(len, ranked))))
    for start in range(0, len(ranked), together):
        some = ranked[start : start + together]
        rows = placed_rows(files, [places for one in some for places in one.places(0, ahead)])
        yield from [rows] * len(some)


def _in_order(
    files: Sequence[TraceFile], ranking: Ranking, ahead: int, held: dict[int, PlacedRow]
) -> Iterator[list[PlacedRow | None]]:
    """The rows of each id, with None for one that was not read."""
    start = 0
    while traces := ranking.places(start, start + ahead):
        rows = placed_rows(files, traces) if start else held
        yield from ([rows.get(at) for at in places] for places in traces)
        start, ahead = start + ahead, min(4 * ahead, _MOST_TRACES_HELD)


class _Draw(Stager):
    """Hosts that each count from 1 give different traces one id. They are drawn together."""

    def __init__(self, options: ReadOptions, staged: StagedFile) -> None:
        super().__init__(options, staged)
        self._ids = self._bad = self._reused = 0

    def fill(self, traces: Iterator[list[PlacedRow | None]], size: int) -> None:
        for rows in traces:
            before = self._staged.count
            bad = sum(not self.take(*row) for row in filter(None, rows))
            kept = self._staged.count - before
            # Rows that only repeat a trace that was read are no loss.
            self._bad += bad + (rows.count(None) if kept != 1 else 0)
            self._reused += max(kept - 1, 0)
            self._ids += 1
            if max(self._staged.count, self._bad) >= size:
                return

    def sample(self, source: str, ids: int, undated: int) -> DrawnSample:
        """The ids that were not drawn are taken to be as often bad or reused as those that were."""
        unread, count = ids - self._ids, self._staged.count
        scale = unread / max(self._ids, 1)
        notes = [*self.understanding.check(source, live=True), *self.tally.remarks()]
        if self._reused:
            notes.append(
                f"Kept {counted(self._reused, 'trace')} whose id another trace has, as ID~HASH."
            )
        return DrawnSample(
            self._staged.path,
            count,
            count + max(0, unread + round((self._reused - self._bad) * scale)) if count else 0,
            tuple(notes),
            undated + round(self._bad * (1 + scale)),
        )

    def _id_when_reused(self, trace_id: str, content: str) -> str:
        return f"{trace_id}~{digest(content)[:8]}"
