"""Drawing a random sample, storing it, and having a judge read it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from truerate import sql
from truerate.errors import BadInput
from truerate.judges import (
    JudgeVersion,
    Purpose,
    Run,
    refuse_values_of_other_versions,
    run_id_for,
    run_judge,
)
from truerate.labels import sealed_content
from truerate.models import CallOptions
from truerate.project_folder import ProjectFolder
from truerate.samples.candidates import note_drawing
from truerate.samples.parts import as_stored, condition_in, unlabelled_pool
from truerate.samples.tables import DEFAULT_SAMPLE_SIZE, SAMPLED_TRACES, SAMPLES, Population, Sample
from truerate.store import parquet_files
from truerate.traces import (
    DrawnSample,
    ReadOptions,
    Trace,
    check_connection,
    draw_sample,
    draw_windows,
    is_live,
    is_read_once,
)
from truerate.values import digest, now
from truerate.watching import watcher

TRACES_A_PART = 8000
Window = tuple[datetime, datetime]


def sample_source(
    project: ProjectFolder,
    modes: Collection[str],
    source: str,
    size: int = DEFAULT_SAMPLE_SIZE,
    where: str | None = None,
    for_gate: bool = False,
) -> Sample:
    """A random sample of production traces, read with the saved field mapping."""
    options, seed = read_options(project, where), str(project.seed)
    with project.store.scratch() as scratch:
        drawn = draw_sample(source, options, size=_checked(size), seed=seed, scratch=scratch)
        return store_production_sample(
            project, modes, drawn, Path(source).name, None, where, for_gate
        )


def sample_windows(
    project: ProjectFolder,
    modes: Collection[str],
    source: str,
    size: int,
    known: Mapping[Window, int | None],
    *,
    name: str,
    timezone: str,
    times_optional: bool = False,
    where: str | None = None,
) -> dict[Window, Sample]:
    """A sample of each window, from one reading of the source.

    A window that is `known` to hold some number of traces is left out unless it now holds more.
    """
    with project.store.scratch() as scratch:
        samples, notes = draw_windows(
            source,
            read_options(project, where).model_copy(update={"timezone": timezone}),
            size=size,
            # Ids that start again in each window must not be drawn alike in each.
            seeds={window: f"{project.seed} {window[0]}" for window in known},
            scratch=scratch,
            times_optional=times_optional,
        )
        for note in notes:
            watcher().note(note)
        return {
            window: store_production_sample(project, modes, drawn, name, window, where)
            for (window, traces), drawn in zip(known.items(), samples, strict=True)
            if traces is None or drawn.population > traces
        }


def store_production_sample(
    project: ProjectFolder,
    modes: Collection[str],
    drawn: DrawnSample,
    name: str | None,
    window: Window | None,
    where: str | None = None,
    for_gate: bool = False,
) -> Sample:
    """A monitor's condition says what its traffic is. Any other picks a part of the traffic."""
    for note in drawn.notes:
        watcher().note(note)
    # Sealed traces stay in the sample, to count by their labels. No judge is sent them.
    sealed = project.store.value(
        f"SELECT count(*) FROM {parquet_files([drawn.path])} "
        "WHERE content_hash IN (SELECT unnest($sealed::VARCHAR[]))",
        sealed=list(sealed_content(project, modes)),
    )
    drawn = replace(drawn, size=drawn.size - sealed)
    population = Population.PART if where and not window else Population.PRODUCTION
    return _store(project, drawn, sealed, population, name, window, where, for_gate)


def check_source(project: ProjectFolder, source: str, where: str | None = None) -> None:
    """Finds a wrong path or field before anything is paid for or spent. It stores nothing."""
    with project.store.scratch() as scratch:
        if is_live(source):
            check_connection(source, scratch)
        if is_read_once(source):
            return
        options = read_options(project, where)
        if not draw_sample(source, options, size=1, seed="", scratch=scratch).size:
            raise BadInput(f"{source} holds no traces, so there is no rate to estimate.")


def sample_unlabelled(
    project: ProjectFolder, mode: str, size: int = DEFAULT_SAMPLE_SIZE, where: str | None = None
) -> Sample:
    """A random sample of the project's traces that have no label in this mode."""
    store, (pool, given) = project.store, unlabelled_pool(project, mode, where)
    ((population, left_out),) = store.tuples(
        f"SELECT count(*), count(*) FILTER (sealed) FROM ({pool})", **given
    )
    with store.scratch() as scratch:
        path = scratch / "sample"
        count = store.copy_to(
            path,
            f"""SELECT * FROM {{stored.traces}} SEMI JOIN (
                    SELECT trace_id FROM ({pool}) WHERE NOT sealed
                    ORDER BY md5($seed || trace_id) LIMIT $size
                ) USING (trace_id)""",
            seed=f"sample {project.seed} ",
            size=_checked(size),
            **given,
        )
        drawn = DrawnSample(path=path, size=count, population=population, notes=())
        kind = Population.PART if where else Population.UNLABELLED
        return _store(project, drawn, left_out, kind, None, None, where)


def judge_sample(
    project: ProjectFolder,
    judge: str,
    version: JudgeVersion,
    sample: Sample,
    options: CallOptions,
    expect_models: Collection[str] = (),
) -> Run:
    mode = project.judge(judge).mode
    in_sample = "FROM {stored.sampled_traces} WHERE sample_id = $sample_id"
    sealed = sealed_content(project, [mode])
    hashes = project.store.tuples(f"SELECT content_hash {in_sample}", sample_id=sample.sample_id)
    left_out = sorted(sealed.intersection(row[0] for row in hashes))

    def traces() -> Iterator[Trace]:
        # Sorting holds its rows' text, so a large sample is shuffled a part at a time.
        parts = len(hashes) // TRACES_A_PART + 1
        for part in range(parts):
            query = f"""SELECT * {in_sample} AND content IS NOT NULL
                        AND ('0x' || right(md5(trace_id), 8))::BIGINT % {parts} = {part}
                        ORDER BY md5(trace_id)"""
            for row in project.store.stream(query, sample_id=sample.sample_id):
                if row["content_hash"] not in sealed:
                    yield Trace.from_row(row)

    if sample.source is None:
        refuse_values_of_other_versions(project, judge, version, traces)
    models = sorted(expect_models)
    return run_judge(
        project,
        judge,
        version,
        traces,
        replace(options, expect_models=frozenset(models)),
        run_id=run_id_for(version, options, judge, mode, sample.sample_id, left_out, models),
        purpose=Purpose.SAMPLE,
        title="Sample",
    )


def read_options(project: ProjectFolder, where: str | None) -> ReadOptions:
    if where:
        condition_in(project, where)
    settings = project.settings
    return ReadOptions(saved=settings.fields, redact=settings.project.redact, where=where)


def _checked(size: int) -> int:
    if size < 1:
        raise BadInput(f"A sample holds 1 trace or more, not {size}.")
    return size


def _store(
    project: ProjectFolder,
    drawn: DrawnSample,
    left_out: int,
    population: Population,
    source: str | None,
    window: Window | None,
    where: str | None,
    for_gate: bool = False,
) -> Sample:
    """The same traces drawn again are the same sample."""
    store, rows, where = project.store, parquet_files([drawn.path]), as_stored(where)
    ((content, files),) = store.tuples(f"WITH drawn AS (FROM {rows}) {sql.query('sample_digests')}")
    # A part that most samples lack counts only where it is present, so that stored ids stay.
    rare = filter(None, (drawn.unreadable, files, where))
    sample = Sample(
        sample_id=digest(population, source, window, drawn.population, content, *rare),
        population=population,
        source=source,
        population_size=drawn.population,
        size=drawn.size,
        left_out=left_out,
        unreadable=drawn.unreadable,
        window_start=window[0] if window else None,
        window_end=window[1] if window else None,
        drawn_at=now(),
        condition=where,
    )
    with store.lock():
        stored = store.find(SAMPLES, sample_id=sample.sample_id)
        note_drawing(project, sample.sample_id, is_new=not stored, for_gate=for_gate)
        if stored:
            # Another of its traces may have been sealed, or unsealed, since.
            return sample.model_copy(update={"drawn_at": stored[0].drawn_at})
        query = f"WITH drawn AS (FROM {rows}) {sql.query('sample_rows')}"
        store.append_query(SAMPLED_TRACES, query, sample_id=sample.sample_id)
        store.append(SAMPLES, [sample])
    return sample
