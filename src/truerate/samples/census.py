"""Counting a recorded judge's verdicts on every trace of a source too large to keep.

A sample is kept whole, for audits, slices and all else that needs a trace's text. Of the other
traces only the counts are kept.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from truerate import sql
from truerate.judges import JudgeVersion
from truerate.project_folder import ProjectFolder
from truerate.samples.parts import traces_without_text, unlabelled_pool
from truerate.samples.tables import CENSUSES, SLICE_CENSUSES, Census, Sample, SliceCensus
from truerate.traces import (
    NoTimes,
    ReadOptions,
    SliceKey,
    field_columns,
    id_text,
    is_read_once,
    slice_value,
)
from truerate.values import digest, now

Batches = Iterable[tuple[int, list[list[Any]]]]
KEPT_WHOLE = 10_000
_ALL = 10**15
# Far more than a table shows, since the largest in a sample need not be the largest in its source.
_SLICES_COUNTED = 400
_FLAGS = pa.schema(
    {
        "part": pa.int64(),
        "judge": pa.int64(),
        "id": pa.string(),
        "failed": pa.bool_(),
        "slice": pa.int64(),
    }
)


def size_to_keep(versions: Sequence[JudgeVersion], source: str | Path | None, wanted: int) -> int:
    if wanted < 1 or not _value_fields(versions):
        return wanted
    # A census is a second reading of the source.
    return _ALL if source and is_read_once(str(source)) else max(wanted, KEPT_WHOLE)


def count_source(
    project: ProjectFolder,
    versions: Sequence[JudgeVersion],
    source: str,
    samples: Sequence[Sample],
    timezone: str = "UTC",
    by: Sequence[str] = (),
) -> None:
    """`samples` is one of the whole source, or one for each of some windows."""
    if not (samples := [one for one in samples if _is_part(one, versions)]):
        return
    spans = ((one.window_start, one.window_end) for one in samples)
    windows = [(start, end) for start, end in spans if start and end]
    options = ReadOptions(
        saved=project.settings.fields, timezone=timezone, where=samples[0].condition
    )
    read = partial(field_columns, source, options, [*_value_fields(versions), *by])
    with project.store.scratch() as scratch:
        try:
            _count(project, versions, samples, read(windows, scratch), by)
        except NoTimes:
            # A command's output was taken to hold only the one window's traces.
            _count(project, versions, samples, read((), scratch), by)


def count_unlabelled(
    project: ProjectFolder,
    versions: Sequence[JudgeVersion],
    mode: str,
    sample: Sample,
    by: Sequence[str] = (),
) -> None:
    def batches() -> Batches:
        pool, given = unlabelled_pool(project, mode, sample.condition)
        among = f"{{stored.traces}} SEMI JOIN (FROM ({pool}) WHERE NOT sealed) USING (trace_id)"
        traces, mapping = traces_without_text(project, among, by, **given), project.settings.fields
        while batch := list(islice(traces, 10_000)):
            names = (*_value_fields(versions), *by)
            columns = ([one.named(name, mapping) for one in batch] for name in names)
            yield 0, [[one.id for one in batch], *columns]

    if _is_part(sample, versions):
        _count(project, versions, [sample], batches(), by)


def _value_fields(versions: Sequence[JudgeVersion]) -> list[str]:
    return list(dict.fromkeys(name for version in versions for name in version.value_fields))


def _is_part(sample: Sample, versions: Sequence[JudgeVersion]) -> bool:
    return bool(_value_fields(versions)) and sample.size + sample.left_out < sample.population_size


def _count(
    project: ProjectFolder,
    versions: Sequence[JudgeVersion],
    samples: Sequence[Sample],
    batches: Batches,
    by: Sequence[str],
) -> None:
    store, names = project.store, _value_fields(versions)
    numbered: dict[SliceKey, int] = defaultdict(count().__next__)
    with store.scratch() as scratch:
        with pq.ParquetWriter(scratch / "flags", _FLAGS, use_dictionary=False) as writer:
            for part, (given, *columns) in batches:
                ids = pa.array(map(id_text, given), pa.string())
                keys = zip(
                    *(map(slice_value, one) for one in columns[len(names) :][: len(by)]),
                    strict=True,
                )
                slices = pa.array(
                    map(numbered.__getitem__, keys) if by else [0] * len(ids), pa.int64()
                )
                for judge, version in enumerate(versions):
                    failed = version.flags_in(dict(zip(names, columns, strict=False)))
                    numbers = (pa.repeat(number, len(ids)) for number in (part, judge))
                    writer.write_batch(pa.record_batch([*numbers, ids, failed, slices], _FLAGS))
        path, most = str(scratch / "flags"), _SLICES_COUNTED if by else 1
        rows = list(store.stream(sql.query("census"), path=path, most=most))
    wholes, parts, in_order = [], [], list(numbered)
    for row in rows:
        number = row.pop("slice")
        row |= {
            "sample_id": samples[row.pop("part")].sample_id,
            "fingerprint": versions[row.pop("judge")].fingerprint,
            "counted_at": now(),
        }
        if number is None:
            wholes.append(Census(**row))
        else:
            hashes = {"fields_hash": digest(by), "slice_hash": digest(in_order[number])}
            parts.append(SliceCensus(**row, **hashes))
    store.append(SLICE_CENSUSES, parts)
    store.append(CENSUSES, wholes)
