"""Keeping of each row the verdict that another tool recorded, and none of its text."""

import random
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from truerate.errors import BadInput
from truerate.traces.faults import BadRow, Faults, Mendable
from truerate.traces.model import Trace
from truerate.traces.readers.field_names import Record, value_at
from truerate.traces.readers.intake import Gatherer, Row, id_clash, labels_in_force
from truerate.traces.readers.label_words import UnknownWord
from truerate.traces.readers.layout import SCORES, Layout
from truerate.traces.readers.options import ReadOptions
from truerate.traces.readers.reader import finish_reading
from truerate.traces.readers.row_traces import build_trace, group_of
from truerate.traces.readers.trace_files import TraceFile, open_trace_files
from truerate.traces.readers.verdict_words import VerdictWords
from truerate.traces.slice_keys import SliceKey, slice_value
from truerate.traces.turns import copy_key, turn_marks
from truerate.values import PassFail, digest


@dataclass(slots=True)
class Recorded:
    """One trace, from all the rows with its id."""

    trace_id: str
    # The id again, until a row gives its text: without text it is the duplicate of no other.
    content_hash: str
    file: TraceFile
    place: int
    group_id: str | None = None
    turns: str | None = None
    copy_key: str | None = None
    verdict: PassFail | None = None
    # False while none of its rows has the verdict's field, as in a file of labels.
    judged: bool = False
    slice: SliceKey = ()

    @property
    def where(self) -> str:
        return self.file.file.where(self.place)


class Recording(NamedTuple):
    traces: list[Recorded]
    # Trace id -> a label from each of its reviewers.
    labels: dict[str, list[PassFail]]
    # Trace id -> the whole trace, for a random few of the labelled ones and of the rest.
    sampled: dict[str, Trace]
    faults: Faults
    notes: list[str]
    fields: list[str]


def read_recorded(
    source: str, options: ReadOptions, scratch: Path, sample: int, by: Sequence[str] = ()
) -> Recording:
    faults, recorder = Faults(skip_bad=options.skip_bad), _Recorder(options, sample, by)
    files = open_trace_files(source, options, scratch, faults)
    if not files:
        raise BadInput(f"{source} holds no rows. Check the path, and that the export finished.")
    for file in files:
        recorder.take_all(file)
    notes = finish_reading(source, files, recorder)
    recorder.verdicts.check_complete(source)
    labels: dict[str, list[PassFail]] = defaultdict(list)
    for (trace_id, _), votes in labels_in_force(recorder.labels).items():
        labels[trace_id] += [vote.value for vote in votes]
    sampled = {}
    for trace_id, (_, _, record, layout) in chain(*recorder.drawn):
        with suppress(BadRow, RecursionError):  # Its label and verdict still count.
            sampled[trace_id] = build_trace(record, layout, None).trace
    return Recording(
        [one for one in recorder.traces.values() if one.trace_id not in recorder.clashes],
        dict(labels),
        sampled,
        faults,
        [*faults.notes(), *recorder.verdicts.notes(), *recorder.notes, *notes],
        list(recorder.tally.keys),
    )


class _Recorder(Gatherer):
    def __init__(self, options: ReadOptions, sample: int, by: Sequence[str]) -> None:
        super().__init__(options)
        self._by = by
        # One tuple for each slice, however many rows it has.
        self._slices: dict[SliceKey, SliceKey] = {}
        # The layout of the last row whose labels were read, and the keys that hold them.
        self._last_read: tuple[Layout | None, list[str]] = (None, [])
        assert options.verdicts
        self.verdicts = VerdictWords(options.verdicts)
        self.traces: dict[str, Recorded] = {}
        self.clashes: set[str] = set()
        self.notes: list[str] = []
        # A reservoir of unlabelled rows and one of labelled rows.
        self.drawn: tuple[list[tuple[str, Row]], ...] = ([], [])
        self._sample, self._offered, self._random = sample, [0, 0], random.Random(0)

    def take_all(self, file: TraceFile) -> None:
        """A sheet's last lines of words alone, as in "500 rows exported", would be no verdicts."""
        if file.file.kind not in ("CSV", "xlsx"):
            super().take_all(file)
            return
        held = []
        for place, row in file.rows():
            held.append((place, row))
            first, *rest = row.values()
            if not (isinstance(first, str) and " " in first.strip() and set(rest) == {None}):
                for one in held:
                    self.take_if_wanted(file, *one)
                held.clear()
        if held:
            self.notes.append(f"Passed over a footer, from {file.file.where(held[0][0])}.")

    def _labels(self, row: Record, layout: Layout) -> list[tuple[Any, ...]]:
        # Most rows of a large file have no label, and one more such row shows nothing new.
        if layout is self._last_read[0] and SCORES not in row:
            for key in self._last_read[1]:
                if row[key] is not None and row[key] != "":
                    break
            else:
                return []
        try:
            found = super()._labels(row, layout)
        except UnknownWord as unknown:
            # An import may not skip such a row, but here the ranges can cover it.
            raise Mendable(str(unknown)) from None
        if layout is not self._last_read[0]:
            self._last_read = (
                layout,
                [one.path[0] for paths in layout.labels for one in paths.columns],
            )
        return found

    def _keep(self, row: Row, trace_id: str | None, labelled: bool) -> str:
        file, place, record, layout = row
        self._require_id(trace_id)
        said = value_at(record, layout.verdict) if layout.verdict else None
        verdict = self.verdicts.read(said, file.file, place)
        trace = build_trace(record, layout, None).trace if layout.has_content else None
        trace_id = trace_id or f"\0{len(self.traces)}"
        if (one := self.traces.get(trace_id)) is None:
            one = self.traces[trace_id] = Recorded(trace_id, trace_id, file, place)
            self._offer(trace_id, row, labelled)
        one.group_id = one.group_id or (trace.group if trace else group_of(record, layout))
        if self._by and (not one.slice or None in one.slice):
            key = tuple([slice_value(file.value(place, record, name)) for name in self._by])
            if one.slice:
                # A file of labels may lack a field that the same id has in a file of verdicts.
                key = tuple(old or new for old, new in zip(one.slice, key, strict=True))
            one.slice = self._slices.setdefault(key, key)
        if trace and _can_be_duplicate(trace, layout):
            content = trace.content
            if one.content_hash not in (trace_id, content_hash := digest(content)):
                self._clash(one, "other content")
            one.content_hash, one.turns = content_hash, turn_marks(content["messages"])
            one.copy_key = copy_key(content)
        if layout.verdict:
            if trace_id in self.clashes or (one.judged and one.verdict != verdict):
                self._clash(one, "another verdict")
            one.verdict, one.judged = verdict, True
        return trace_id

    def _clash(self, first: Recorded, other: str) -> NoReturn:
        """Nothing says that the first row is the one to keep, so it is skipped too."""
        fault = id_clash(first.trace_id, other)
        if self.options.skip_bad:
            first.file.file.faults.bad(first.where, fault)
            self.clashes.add(first.trace_id)
        raise fault

    def _offer(self, trace_id: str, row: Row, labelled: bool) -> None:
        drawn = self.drawn[labelled]
        self._offered[labelled] += 1
        if len(drawn) < self._sample:
            drawn.append((trace_id, row))
        elif (place := int(self._random.random() * self._offered[labelled])) < self._sample:
            drawn[place] = (trace_id, row)


def _can_be_duplicate(trace: Trace, layout: Layout) -> bool:
    """A question or an answer alone, such as `prompt: v2`, does not make rows duplicates."""
    is_transcript = layout.conversation and any(" " in one.text for one in trace.messages)
    return len(trace.messages) > 1 or bool(is_transcript)
