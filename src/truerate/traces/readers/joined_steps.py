"""Bringing together the steps of each trace, which an export spreads over rows and files."""

import tempfile
import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, fields
from operator import attrgetter
from pathlib import Path

from truerate.traces.faults import BadRow, json_text
from truerate.traces.platforms.base import Score, Step
from truerate.traces.platforms.steps import trace_of_steps
from truerate.traces.readers.field_names import Record, id_text
from truerate.traces.readers.files.base import RowFile
from truerate.traces.readers.files.json_files import JsonLines

# A trace's steps all go to one part, so only one part is in memory at a time.
_PARTS = 64
_values = attrgetter(*(field.name for field in fields(Step)))


@dataclass(frozen=True)
class JoinedSteps(JsonLines):
    """A line for each trace. A fault is reported where the trace's first step was."""

    sources: tuple[RowFile, ...]
    origins: "array[int]"

    def source_file_at(self, place: int) -> str | None:
        return self.sources[self.origins[2 * place - 2]].source_file

    def where(self, place: int) -> str:
        index, place_there = self.origins[2 * place - 2 : 2 * place]
        return self.sources[index].where(place_there)


def packed(step: Step) -> bytes:
    trace_id = id_text(step.trace_id)
    if trace_id is None:
        raise BadRow("it has no trace id")
    *values, scores = _values(step)
    return f"{json_text(trace_id)}\t{json_text([*values, list(map(list, scores))])}".encode()


def trace_of_packed(row: Record) -> Record | None:
    steps = [Step(*values) for values in row["steps"]]
    for step in steps:
        step.scores = list(map(Score._make, step.scores))
    return trace_of_steps(steps)


def join_steps(
    sources: tuple[RowFile, ...], steps: Iterable[tuple[int, int, bytes]], scratch: Path
) -> JoinedSteps:
    """`steps` gives the index of a source, a place in it, and a packed step."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    parts = [folder / str(number) for number in range(_PARTS)]
    with ExitStack() as stack:
        writers = [stack.enter_context(part.open("wb")) for part in parts]
        for index, place, step in steps:
            part_number = zlib.crc32(step[: step.index(b"\t")]) % _PARTS
            writers[part_number].write(b"%d\t%d\t%b\n" % (index, place, step))
    origins = array("q")
    with (folder / "traces").open("wb") as joined:
        for part in parts:
            traces: defaultdict[bytes, list[bytes]] = defaultdict(list)
            with part.open("rb") as lines:
                for line in lines:
                    source, there, trace_id, step = line[:-1].split(b"\t", 3)
                    if trace_id not in traces:
                        origins.extend((int(source), int(there)))
                    traces[trace_id].append(step)
            joined.writelines(b'{"steps":[%b]}\n' % b",".join(one) for one in traces.values())
            part.unlink()
    return JoinedSteps(folder / "traces", sources[0].name, sources[0].faults, sources, origins)
