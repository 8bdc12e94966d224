"""Removing traces' text from every file of a project. Ids, labels and counts stay."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from truerate.errors import BadInput, Refused
from truerate.estimates import forget_slice_names
from truerate.exchange.quoted_text import Scrub, plan_scrub
from truerate.judges import VERDICTS, VERSIONS, parse_version
from truerate.models import forget_replies
from truerate.project_folder import ProjectFolder
from truerate.steps import Step, step
from truerate.store import parquet_files, sweep
from truerate.traces import TRACES
from truerate.validation import write_lock
from truerate.values import now
from truerate.watching import watcher
from truerate.wording import counted, listed

# In any table with a row for each trace, these hold its words or someone's words about it.
TEXT_COLUMNS = ("content", "fields", "critique", "raw", "reason")
_COPIES = """
    SELECT trace_id, content_hash, coalesce(time, imported_at) AS time, content IS NOT NULL AS held
    FROM {stored.traces}
    UNION ALL
    SELECT trace_id, content_hash, coalesce(time, drawn_at), content IS NOT NULL
    FROM {stored.sampled_traces} LEFT JOIN {stored.samples} USING (sample_id)
    UNION ALL
    SELECT trace_id, old_hash, coalesce(time, imported_at), false
    FROM {stored.rereadings} JOIN {stored.traces} USING (trace_id)
    UNION ALL
    SELECT file_id, content_hash, coalesce(time, imported_at), false
    FROM {stored.other_ids} JOIN {stored.traces} USING (trace_id)"""


@dataclass(frozen=True)
class Forgotten:
    traces: int
    replies: int
    # Judges whose prompt or examples showed one of the traces, and so are new versions now.
    changed_judges: tuple[str, ...]
    # Judge -> the old traces that were spared, since its validation needs them.
    kept: dict[str, list[str]]


def forget(
    project: ProjectFolder,
    trace_ids: Sequence[str] = (),
    *,
    before: datetime | None = None,
    confirmed: bool = False,
    lose_validation: bool = False,
) -> Forgotten:
    """By id, exact copies go too. By age, a trace with no time counts from when it was stored.

    By age, traces that a validated judge needs are spared, unless `lose_validation`.
    """
    if bool(trace_ids) == (before is not None):
        raise BadInput("Say what to forget: either trace ids, or --older-than DAYS.")
    if lose_validation and trace_ids:
        raise BadInput("--lose-validation goes with --older-than. A named trace is never spared.")
    store = project.store
    with store.scratch() as scratch:
        chosen = parquet_files([scratch / "chosen"])

        def plan() -> tuple[int, Scrub, dict[str, list[str]]]:
            count = _choose(project, trace_ids, before, scratch / "chosen")
            scrub = plan_scrub(project, chosen)
            if trace_ids or lose_validation or not scrub.needed:
                return count, scrub, {}
            spared = list(set().union(*scrub.needed.values()))
            count = _choose(project, trace_ids, before, scratch / "chosen", spared)
            kept = {judge: sorted(ids) for judge, ids in scrub.needed.items()}
            return count, plan_scrub(project, chosen), kept

        if not confirmed:
            count, scrub, _ = plan()
            if scrub.judges or (count and before):
                again = step(
                    "forget",
                    trace_ids=tuple(trace_ids) or None,
                    older_than=(now() - before).days if before else None,
                    lose_validation=lose_validation,
                    yes=True,
                )
                _confirm(count, scrub.judges, again)
        with store.lock():
            # Planned under the lock: a judge may have been validated while a person read.
            count, scrub, kept = plan()
            # The lock file takes what it needs from the text first, and then learns of its loss.
            write_lock(project)
            scrub.apply()
            hashes = store.tuples(f"SELECT DISTINCT content_hash FROM {chosen}")
            replies = forget_replies(project.cache_dir, (one for (one,) in hashes))
            _erase_shared_replies(project, chosen, scratch / "replies")
            _erase_rows(project, chosen)
            if hashes:
                forget_slice_names(project)
            write_lock(project)
        sweep(project.data_dir / "scratch", grace_seconds=1)
    return Forgotten(count, replies, scrub.judges, kept)


def _choose(
    project: ProjectFolder,
    trace_ids: Sequence[str],
    before: datetime | None,
    to: Path,
    spared: Sequence[str] = (),
) -> int:
    """Those already forgotten are chosen again, so a rerun finishes an interrupted one."""
    store, named = project.store, "trace_id IN (SELECT unnest($ids::VARCHAR[]))"
    if before is None:
        known = store.tuples(f"SELECT trace_id FROM ({_COPIES}) WHERE {named}", ids=list(trace_ids))
        if unknown := set(trace_ids) - {trace_id for (trace_id,) in known}:
            raise BadInput(
                f"Nothing was forgotten: the project never stored {counted(len(unknown), 'id')} of "
                f"those given ({', '.join(map(repr, sorted(unknown)))}). Check the spelling, and "
                "leave out any that was neither imported nor sampled."
            )
        where = f"content_hash IN (SELECT content_hash FROM ({_COPIES}) WHERE {named})"
    else:
        where = (
            "time < $before AND content_hash NOT IN (SELECT content_hash FROM {stored.traces} "
            "WHERE trace_id IN (SELECT unnest($spared::VARCHAR[])))"
        )
    store.copy_to(
        to,
        f"SELECT trace_id, content_hash, bool_or(held) AS held FROM ({_COPIES}) WHERE {where} "
        "GROUP BY ALL",
        ids=list(trace_ids),
        before=before,
        spared=list(spared),
    )
    return int(store.value(f"SELECT count(*) FROM {parquet_files([to])} WHERE held"))


def _confirm(count: int, judges: Sequence[str], again: Step) -> None:
    notice = f"This erases the text of {counted(count, 'trace')} for good."
    if judges:
        notice += (
            f" The prompt or examples of {listed(list(judges))} show some of it. That goes too, "
            "which makes a new version. A final test of the old one never counts again."
        )
    if not watcher().confirm(f"{notice} Go on?"):
        raise Refused("not_confirmed", notice, again.to("go on"))


def _is_chosen(chosen: str) -> str:
    return f"trace_id || content_hash IN (SELECT trace_id || content_hash FROM {chosen})"


def _erase_shared_replies(project: ProjectFolder, chosen: str, to: Path) -> None:
    """A batch's raw reply speaks of all its traces, and each of their verdicts holds it."""
    store = project.store
    batched = [
        row.fingerprint for row in store.find(VERSIONS) if parse_version(row.body).is_batched
    ]
    if batched and store.copy_to(
        to,
        f"SELECT DISTINCT md5(raw) AS reply FROM {{stored.verdicts}} WHERE {_is_chosen(chosen)} "
        "AND raw IS NOT NULL AND list_contains($batched, fingerprint)",
        batched=batched,
    ):
        shared = f"md5(raw) IN (SELECT reply FROM {parquet_files([to])})"
        store.rewrite(VERDICTS, f"* REPLACE (if({shared}, NULL, raw) AS raw)", shared)


def _erase_rows(project: ProjectFolder, chosen: str) -> None:
    gone = _is_chosen(chosen)
    for table in project.schema.tables.values():
        columns = [name for name in TEXT_COLUMNS if name in table.columns]
        if columns and {"trace_id", "content_hash"} <= table.columns.keys():
            changes = [f"if({gone}, NULL, {name}) AS {name}" for name in columns]
            changes += [f"forgotten OR {gone} AS forgotten"] if table is TRACES else []
            has_text = " OR ".join(f"{name} IS NOT NULL" for name in columns)
            project.store.rewrite(
                table, f"* REPLACE ({', '.join(changes)})", f"{gone} AND ({has_text})"
            )
