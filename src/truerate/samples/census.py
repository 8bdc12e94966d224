"""Counting a recorded judge's verdicts on every trace of a source too large to keep.

A sample is kept whole, for audits, slices and all else that needs a trace's text. Of the other
traces only the counts are kept.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from truerate import sql
from truerate.judges import JudgeVersion
from truerate.project_folder import ProjectFolder
from truerate.samples.tables import CENSUSES, Census, Sample
from truerate.traces import NoTimes, ReadOptions, field_at, field_columns, id_text, is_read_once
from truerate.values import now

Batches = Iterable[tuple[int, list[list[Any]]]]
KEPT_WHOLE = 10_000
_ALL = 10**15
_FLAGS = pa.schema(
    {"part": pa.int64(), "judge": pa.int64(), "id": pa.string(), "failed": pa.bool_()}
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
) -> None:
    """`samples` is one of the whole source, or one for each of some windows."""
    if not (samples := [one for one in samples if _is_part(one, versions)]):
        return
    spans = ((one.window_start, one.window_end) for one in samples)
    windows = [(start, end) for start, end in spans if start and end]
    options = ReadOptions(saved=project.settings.fields, timezone=timezone)
    read = partial(field_columns, source, options, _value_fields(versions))
    with project.store.scratch() as scratch:
        try:
            _count(project, versions, samples, read(windows, scratch))
        except NoTimes:
            # A command's output was taken to hold only the one window's traces.
            _count(project, versions, samples, read((), scratch))


def count_unlabelled(
    project: ProjectFolder, versions: Sequence[JudgeVersion], mode: str, sample: Sample
) -> None:
    def batches() -> Batches:
        pool = f"({sql.query('unlabelled_pool')})"
        rows = project.store.stream(
            f"SELECT trace_id, fields FROM {{stored.traces}} JOIN {pool} USING (trace_id) "
            "WHERE NOT sealed",
            mode=mode,
        )
        while batch := list(islice(rows, 10_000)):
            fields = [orjson.loads(row["fields"]) for row in batch]
            columns = ([field_at(one, name) for one in fields] for name in _value_fields(versions))
            yield 0, [[row["trace_id"] for row in batch], *columns]

    if _is_part(sample, versions):
        _count(project, versions, [sample], batches())


def _value_fields(versions: Sequence[JudgeVersion]) -> list[str]:
    return list(dict.fromkeys(name for version in versions for name in version.value_fields))


def _is_part(sample: Sample, versions: Sequence[JudgeVersion]) -> bool:
    return bool(_value_fields(versions)) and sample.size + sample.left_out < sample.population_size


def _count(
    project: ProjectFolder,
    versions: Sequence[JudgeVersion],
    samples: Sequence[Sample],
    batches: Batches,
) -> None:
    store, names = project.store, _value_fields(versions)
    with store.scratch() as scratch:
        with pq.ParquetWriter(scratch / "flags", _FLAGS, use_dictionary=False) as writer:
            for part, (given, *columns) in batches:
                ids = pa.array(map(id_text, given), pa.string())
                for judge, version in enumerate(versions):
                    failed = version.flags_in(dict(zip(names, columns, strict=True)))
                    numbers = (pa.repeat(number, len(ids)) for number in (part, judge))
                    writer.write_batch(pa.record_batch([*numbers, ids, failed], _FLAGS))
        rows = list(store.stream(sql.query("census"), path=str(scratch / "flags")))
    found = (
        Census(
            sample_id=samples[row.pop("part")].sample_id,
            fingerprint=versions[row.pop("judge")].fingerprint,
            counted_at=now(),
            **row,
        )
        for row in rows
    )
    store.append(CENSUSES, found)
