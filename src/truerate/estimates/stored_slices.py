"""Tables of slices as stored rows, for dashboards, the studio and the report."""

from datetime import datetime

import orjson

from truerate.estimates.sliced_traffic import slices_of_monitor, slices_of_sample
from truerate.estimates.slices import Slice, SliceTable
from truerate.estimates.tables import ESTIMATES, SLICES, StoredSlice
from truerate.project_folder import ProjectFolder
from truerate.samples import require_fields
from truerate.stats import Share
from truerate.values import digest, now

_NUMBERS = ("catches", "agrees")
_SHARE = ("count", "total", "rate", "low", "high")
# Rows are only ever added to these.
_ROWS_THAT_BEAR = """SELECT (SELECT count(*) FROM {stored.labels})
                          + (SELECT count(*) FROM {stored.withdrawals})
                          + (SELECT count(*) FROM {stored.rereadings})
                          + (SELECT count(*) FROM {stored.audits})
                          + (SELECT count(*) FROM {stored.final_tests})"""
_NEWEST = """SELECT * EXCLUDE (newest) FROM {_slices}
             WHERE newest AND coalesce(judge = $judge, true)
             ORDER BY asked_at DESC, position"""


def record_slices(project: ProjectFolder, table: SliceTable) -> SliceTable:
    """From now on it is the judge's newest table by these fields."""
    _store(project, table, _evidence(project), now())
    return table


def slice_sample(
    project: ProjectFolder, judge: str, sample_id: str, run_id: str, by: tuple[str, ...]
) -> SliceTable:
    require_fields(project, [sample_id], by)
    return record_slices(project, slices_of_sample(project, judge, sample_id, run_id, by))


def newest_slices(
    project: ProjectFolder,
    judge: str | None = None,
    by: tuple[str, ...] = (),
    run_id: str | None = None,
) -> list[SliceTable]:
    """The table last asked for by each set of fields, newest first, with today's labels.

    It calls no model. Call it before reading the `slices` view.
    """
    stored: dict[str, list[StoredSlice]] = {}
    for row in project.store.rows(StoredSlice, _NEWEST, judge=judge):
        is_wanted = by in ((), row.sliced_by) and run_id in (None, row.run_id)
        if is_wanted and row.judge in project.settings.judges:
            stored.setdefault(row.table_id, []).append(row)
    tables = (_up_to_date(project, rows) for rows in stored.values())
    return [table for table in tables if table and table.slices]


def forget_slice_names(project: ProjectFolder) -> None:
    """A name is a trace's text. The newest tables get theirs back from the traces that remain."""
    project.store.rewrite(SLICES, "* REPLACE (NULL::VARCHAR AS slice)", "slice NOTNULL")
    # A value whose share has moved names a slice too.
    erased = "* REPLACE (NULL::VARCHAR AS moved_value)"
    named = "estimate_id IN (SELECT estimate_id FROM {stored.estimates} WHERE moved_value NOTNULL)"
    project.store.rewrite(ESTIMATES, erased, named)


def _evidence(project: ProjectFolder) -> int:
    """A number that changes whenever a slice's rate may have."""
    definitions = {mode: project.definition(mode) for mode in project.settings.modes}
    return int(digest(project.store.value(_ROWS_THAT_BEAR), definitions)[:12], 16)


def _up_to_date(project: ProjectFolder, rows: list[StoredSlice]) -> SliceTable | None:
    first, evidence = rows[0], _evidence(project)
    if first.evidence == evidence and first.slice is not None:
        shared = first.model_dump(include=set(SliceTable.model_fields))
        return SliceTable(**shared, by=first.sliced_by, slices=tuple(map(_slice_in, rows)))
    if first.monitor:
        table = slices_of_monitor(project, first.judge, first.monitor, first.sliced_by)
    else:
        ids = str(first.sample_id), str(first.run_id)
        table = slices_of_sample(project, first.judge, *ids, first.sliced_by)
    if table:
        _store(project, table, evidence, first.asked_at)
    return table


def _store(project: ProjectFolder, table: SliceTable, evidence: int, asked_at: datetime) -> None:
    shared = {
        **table.model_dump(exclude={"slices", "by"}),
        "table_id": digest(table.judge, table.by, table.run_id, table.monitor, table.until),
        "mode": project.judge(table.judge).mode,
        "sliced_by": table.by,
        "evidence": evidence,
        "asked_at": asked_at,
        "read_at": now(),
    }
    rows = (
        StoredSlice(
            **shared,
            **one.model_dump(exclude={"slice", *_NUMBERS}),
            **{
                f"{number}_{part}": getattr(getattr(one, number), part, None)
                for number in _NUMBERS
                for part in _SHARE
            },
            slice=orjson.dumps(one.slice).decode(),
            position=position,
        )
        for position, one in enumerate(table.slices, 1)
    )
    project.store.append(SLICES, rows)


def _slice_in(row: StoredSlice) -> Slice:
    held = row.model_dump(include=set(Slice.model_fields)) | {
        "slice": orjson.loads(row.slice or "")
    }
    for number in _NUMBERS:
        parts = [getattr(row, f"{number}_{part}") for part in _SHARE]
        held[number] = None if parts[0] is None else Share(*parts)
    return Slice(**held)
