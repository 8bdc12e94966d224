"""Having one judge version judge a set of traces, and storing what it said."""

import uuid
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from pydantic import Field

from truerate import sql
from truerate.judges.prompt import splits_the_answer_off
from truerate.judges.recorded_values import refuse_rescored
from truerate.judges.stored_versions import record_version
from truerate.judges.tables import RUNS, VERDICTS, Purpose, Run, StoredVerdict
from truerate.judges.version import JudgeVersion, Traces
from truerate.models import CallOptions, spent_from
from truerate.project_folder import ProjectFolder
from truerate.store import parquet_files
from truerate.traces import RENDERING, Trace, answer_has_moved, load_traces
from truerate.values import Frozen, digest, now


class Limits(Frozen):
    """What all the stages that are given these limits may spend together."""

    max_cost: float | None = Field(default=None, ge=0)
    max_calls: int | None = Field(default=None, ge=0)
    budget_id: str = Field(default_factory=lambda: uuid.uuid4().hex)


def call_options(project: ProjectFolder, judge: str, limits: Limits | None = None) -> CallOptions:
    settings = project.judge(judge)
    options = CallOptions(
        cache_dir=project.cache_dir,
        api_base=settings.api_base,
        concurrency=settings.concurrency,
        timeout=settings.timeout,
        cwd=project.root,
        judge=judge,
    )
    if limits is None or (limits.max_cost is None and limits.max_calls is None):
        return options
    calls, cost = spent_from(project.cache_dir, limits.budget_id)
    return replace(
        options,
        budget_id=limits.budget_id,
        max_calls=None if limits.max_calls is None else max(limits.max_calls - calls, 0),
        max_cost=None if limits.max_cost is None else max(limits.max_cost - cost, 0),
    )


def run_id_for(version: JudgeVersion, options: CallOptions, *what: object) -> str:
    """The same work has the same id, so that doing it again stores nothing twice."""
    return digest(version.fingerprint, version.address(options), options.cache_salt, *what)


def in_blind_order(project: ProjectFolder, trace_ids: Sequence[str]) -> list[Trace]:
    """Files are often sorted by label, and a batch's neighbours must give no hint of it."""
    traces = load_traces(project, trace_ids).values()
    return sorted(traces, key=lambda trace: digest(project.seed, "order", trace.id))


def run_judge(
    project: ProjectFolder,
    judge: str,
    version: JudgeVersion,
    traces: Traces,
    options: CallOptions,
    *,
    run_id: str,
    purpose: Purpose,
    title: str,
) -> Run:
    """Store a verdict for every trace, or none: an unfinished run lives in the reply cache."""
    while finished := find_run(project, run_id):
        if purpose is Purpose.FINAL_TEST or not sent_differently(
            project, version, finished, traces
        ):
            return finished
        run_id = digest(run_id, "again")
    store = project.store
    fingerprint = version.fingerprint
    verdicts = version.verdicts(traces, options, title)
    rows = (
        StoredVerdict(
            run_id=run_id,
            fingerprint=fingerprint,
            **{name: getattr(verdict, name) for name in _FROM_VERDICT},
        )
        for verdict in verdicts
    )
    # Closing ends the calls at once if storing fails.
    with closing(verdicts), store.scratch() as scratch:
        staged = scratch / "verdicts"
        store.stage(VERDICTS, rows, staged)
        refuse_rescored(project, judge, version, staged)
        (totals,) = store.stream(f"{sql.query('run_totals')} FROM {parquet_files([staged])}")
        run = Run(
            run_id=run_id,
            purpose=purpose,
            judge=judge,
            mode=project.judge(judge).mode,
            fingerprint=fingerprint,
            finished_at=now(),
            rendering=RENDERING,
            **totals,
        )
        with store.lock():
            if finished := find_run(project, run_id):
                return finished
            record_version(project, version)
            store.publish(VERDICTS, staged)
            store.append(RUNS, [run])
    return run


def sent_differently(
    project: ProjectFolder, version: JudgeVersion, run: Run, traces: Traces
) -> list[str]:
    """The run's traces that have been read again since, or whose answer is another message now."""
    changed: set[str] = set()
    if run.purpose is not Purpose.SAMPLE and project.store.value(_ANY_REREAD):
        rows = project.store.tuples(sql.query("reread_since_run"), run_id=run.run_id)
        changed = {trace_id for (trace_id,) in rows}
    if run.rendering < RENDERING and splits_the_answer_off(version):
        changed |= {trace.id for trace in traces() if answer_has_moved(trace)}
    return sorted(changed)


def find_run(project: ProjectFolder, run_id: str) -> Run | None:
    return next(iter(project.store.find(RUNS, run_id=run_id)), None)


def run_verdicts(project: ProjectFolder, run_id: str) -> dict[str, StoredVerdict]:
    return {row.trace_id: row for row in project.store.find(VERDICTS, run_id=run_id)}


_ANY_REREAD = "SELECT count(*) FROM {stored.rereadings}"
_FROM_VERDICT = [name for name in VERDICTS.columns if name not in ("run_id", "fingerprint")]
