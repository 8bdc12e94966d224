"""Adding staged traces to the project's: new ids are stored, and known ones compared."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import orjson

from truerate.errors import BadInput
from truerate.exchange.changed_verdicts import ChangedVerdicts
from truerate.exchange.known_rows import stored_ids
from truerate.exchange.rereading import Rereadings, find_rereadings
from truerate.judges import claim_values, parse_version, recorded_versions
from truerate.project_folder import ProjectFolder
from truerate.settings import BUILT_IN_INPUTS
from truerate.store import parquet_files
from truerate.traces import (
    OTHER_IDS,
    STEP_IDS,
    TRACES,
    OtherId,
    StagedFile,
    Trace,
    parquet_rows,
    plain_name,
    staged_traces,
    without,
)
from truerate.values import now
from truerate.wording import counted

_PARTS = ("trace", "input", "output", *BUILT_IN_INPUTS)


def judged_fields(project: ProjectFolder) -> tuple[str, ...]:
    """The fields that any judge sees, as set up now or in a version on record."""
    bodies = project.store.tuples("SELECT body FROM {stored.versions}")
    versions = [parse_version(body) for (body,) in bodies]
    names = [name for version in versions for name in version.seen_fields]
    for judge in project.settings.judges.values():
        names += [name for name in (*judge.inputs, *judge.slots.values()) if name not in _PARTS]
    return tuple(dict.fromkeys(names))


@dataclass(frozen=True)
class Merge:
    """Plan it and store it under one hold of the store's lock."""

    project: ProjectFolder
    source: str
    staged: Path
    new: int
    known: int
    # Parquet of the known traces whose fields, group or time change.
    changes: Path
    changed: int
    notes: tuple[str, ...]
    rereadings: Rereadings
    # Whether to take them. Otherwise they are only offered.
    reread: bool
    # A row's id in the file -> the other one that the project knows the row by.
    renamed: Mapping[str, str]
    id_field: str

    def store(self) -> None:
        store = self.project.store
        if self.renamed:
            had = dict(store.tuples("SELECT file_id, trace_id FROM {stored.other_ids}"))
            pairs = sorted(pair for pair in self.renamed.items() if pair[0] not in had)
            store.append(OTHER_IDS, [OtherId(file_id=one, trace_id=own) for one, own in pairs])
        if self.reread and self.rereadings.rows:
            self.rereadings.store()
        if self.new:
            store.append_query(
                TRACES,
                "SELECT *, $source AS source, $at AS imported_at, false AS forgotten, "
                f"$id_field AS id_field FROM {parquet_files([self.staged])} "
                "ANTI JOIN (SELECT trace_id AS known FROM {stored.traces}) ON trace_id = known",
                source=Path(self.source).name,
                at=now(),
                id_field=self.id_field,
            )
        if self.changed:
            changes = (
                "(SELECT trace_id AS id, group_id AS new_group_id, time AS new_time, "
                f"fields AS new_fields FROM {parquet_files([self.changes])})"
            )
            columns = ", ".join(
                f"coalesce((SELECT new_{one} FROM {changes} WHERE id = trace_id), {one}) AS {one}"
                for one in ("group_id", "time", "fields")
            )
            store.rewrite(
                TRACES, f"* REPLACE ({columns})", f"trace_id IN (SELECT id FROM {changes})"
            )
        for judge, version in recorded_versions(self.project).items():
            claim_values(self.project, judge, version, lambda: staged_traces(self.staged))

    def missing(self, trace_ids: Collection[str]) -> set[str]:
        """The ids that neither the file nor the project has."""
        if not trace_ids:
            return set()
        rows = self.project.store.tuples(
            "SELECT unnest($ids::JSON::VARCHAR[]) EXCEPT SELECT trace_id FROM {stored.traces} "
            f"EXCEPT SELECT trace_id FROM {parquet_files([self.staged])}",
            ids=orjson.dumps(list(trace_ids)).decode(),
        )
        return {trace_id for (trace_id,) in rows}

    def owners(self, step_ids: Collection[str]) -> dict[str, str]:
        """Id -> trace id, for labels on a renamed row, or that a tool put on one span."""
        if not step_ids:
            return {}
        columns = f"trace_id, unnest((fields -> '{STEP_IDS}')::VARCHAR[]) AS step_id"
        where = f"WHERE json_type(fields, '{STEP_IDS}') = 'ARRAY'"
        other_ids = self.project.store.tuples("SELECT file_id, trace_id FROM {stored.other_ids}")
        own_ids = {**dict(other_ids), **self.renamed}
        renamed = {one: own_ids[one] for one in step_ids if one in own_ids}
        return renamed | dict(
            self.project.store.tuples(
                f"SELECT step_id, min(trace_id) FROM (SELECT {columns} FROM {{stored.traces}} "
                f"{where} UNION ALL SELECT {columns} FROM {parquet_files([self.staged])} {where}) "
                "WHERE step_id IN (SELECT unnest($ids::JSON::VARCHAR[])) "
                "GROUP BY step_id HAVING count(DISTINCT trace_id) = 1",
                ids=orjson.dumps(list(step_ids)).decode(),
            )
        )


def plan_merge(
    project: ProjectFolder,
    source: str,
    staged: Path,
    scratch: Path,
    label_fields: Sequence[str] = (),
    *,
    id_field: str = "id",
    reread: bool = False,
) -> Merge:
    store, id_field = project.store, plain_name(id_field)
    if renamed := stored_ids(project, source, staged, id_field, scratch):
        store.copy_to(
            scratch / "renamed",
            "SELECT staged.* REPLACE (coalesce(own, trace_id) AS trace_id) "
            f"FROM {parquet_files([staged])} staged LEFT JOIN ("
            "SELECT unnest($made::JSON::VARCHAR[]) AS made, unnest($own::JSON::VARCHAR[]) AS own"
            ") ON made = trace_id",
            made=orjson.dumps(list(renamed)).decode(),
            own=orjson.dumps(list(renamed.values())).decode(),
        )
        staged = scratch / "renamed"
    rows = parquet_files([staged])
    ((total, known),) = store.tuples(
        "SELECT count(*), count(old.trace_id) "
        f"FROM {rows} new LEFT JOIN {{stored.traces}} old ON old.trace_id = new.trace_id"
    )
    rereadings = find_rereadings(project, source, staged, scratch, renamed)
    verdicts = ChangedVerdicts(project, source)
    with closing(StagedFile(scratch)) as changes:
        found = _changed(project, source, rows, label_fields, scratch, reread) if known else ()
        for old, new in found:
            verdicts.compare(old, new)
            row = new.to_row()
            changes.add(row, len(row["fields"]))
    return Merge(
        project,
        source,
        staged,
        new=total - known,
        known=known,
        changes=changes.path,
        changed=changes.count,
        notes=(*_about_renamed(renamed), *verdicts.notes(), *rereadings.notes(taken=reread)),
        rereadings=rereadings,
        reread=reread,
        renamed=renamed,
        id_field=id_field,
    )


def _about_renamed(renamed: Mapping[str, str]) -> list[str]:
    if not renamed:
        return []
    one = min(renamed)
    return [
        f"The project already has {counted(len(renamed), 'row')} under another id, and keeps that "
        f"id: {one!r} is {renamed[one]!r}."
    ]


def _changed(
    project: ProjectFolder,
    source: str,
    rows: str,
    label_fields: Sequence[str],
    scratch: Path,
    reread: bool,
) -> Iterator[tuple[Trace, Trace]]:
    judged = judged_fields(project)
    # Every trace of a large file may differ, so these rows wait on disk and not in memory.
    differing = scratch / "differing"
    project.store.copy_to(
        differing,
        "SELECT new.trace_id, new.fields, new.group_id, new.time, old.fields AS old_fields, "
        "old.group_id AS old_group, old.time AS old_time, "
        "old.content_hash IN (SELECT content_hash FROM {stored.verdicts}) AS judged, "
        "old.content_hash <> new.content_hash AS is_reread "
        f"FROM {rows} new JOIN {{stored.traces}} old ON old.trace_id = new.trace_id "
        "WHERE NOT old.forgotten AND (old.fields <> new.fields "
        "OR coalesce(new.group_id, old.group_id) IS DISTINCT FROM old.group_id "
        "OR coalesce(new.time, old.time) IS DISTINCT FROM old.time)",
    )
    for row in parquet_rows(differing):
        if row["is_reread"] and not reread:
            continue
        kept = orjson.loads(row["old_fields"])
        old = Trace(row["trace_id"], (), (), kept, row["old_group"], row["old_time"])
        for name in label_fields:
            kept = without(kept, (name,))
        new = replace(
            old,
            fields=_merged(kept, orjson.loads(row["fields"])),
            group=row["group_id"] or old.group,
            time=row["time"] or old.time,
        )
        for name in () if row["is_reread"] else judged:
            before = old.field_value(name)
            # A field that was missing may be filled in until a judge has seen the trace without it.
            if before != new.field_value(name) and (before is not None or row["judged"]):
                raise BadInput(
                    f"{source}: the id {old.id!r} has another {name!r} in the project. A judge "
                    "sees that field, and one id cannot have two contents. Give the changed "
                    "trace a new id. To take only the file's labels, add --labels-only."
                )
        if new != old:
            yield old, new


def _merged(old: dict[str, object], new: dict[str, object]) -> dict[str, object]:
    merged = dict(old)
    for key, value in new.items():
        before = old.get(key)
        if isinstance(before, dict) and isinstance(value, dict):
            merged[key] = _merged(before, value)
        elif not _same_as_text(before, value):
            merged[key] = value
    return merged


def _same_as_text(before: object, value: object) -> bool:
    """The same rows saved as CSV hold every number and list as text."""
    if before is None or isinstance(before, str) == isinstance(value, str):
        return False
    text, other = (before, value) if isinstance(before, str) else (value, before)
    try:
        return bool(orjson.loads(str(text)) == other)
    except orjson.JSONDecodeError:
        return str(text).lower() == str(other).lower()
