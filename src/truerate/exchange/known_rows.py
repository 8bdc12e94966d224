"""Finding the stored trace of a row that comes under another id.

Two ids from one field are two traces. An id from another field says nothing, and nor does one that
was made from the content as then read. Such rows are known by what they hold.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

import orjson

from truerate import sql
from truerate.exchange.resemblance import is_rereading, words_in
from truerate.project_folder import ProjectFolder
from truerate.store import parquet_files
from truerate.traces import (
    REDACTED,
    Trace,
    field_at,
    id_text,
    is_source_file,
    parquet_rows,
    plain_name,
)

_MADE_ID = r"t-[0-9a-f]{16}(-\d+)?"
_FILE_ORDER = "length(trace_id), trace_id"
# A row whose rarest word is in more traces than this has nothing to know it by.
_MOST_TRIED = 200


@dataclass(frozen=True)
class _Row:
    trace: Trace
    content_hash: str
    source: str
    # The fields that its id came from. A made id has none.
    id_fields: tuple[str, ...]

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> Self:
        if row.get("content"):
            trace = Trace.from_row(row)
        else:
            rest = (row["group_id"], row["time"], row["source_file"])
            trace = Trace(row["trace_id"], (), (), orjson.loads(row["fields"] or "{}"), *rest)
        id_fields = tuple(filter(None, row["id_field"].split(",")))
        return cls(trace, row["content_hash"], row["source"], id_fields)

    def words(self) -> set[str]:
        """With its id, which the other side may hold as a field, and what tells repeats apart."""
        trace = self.trace
        ids = Trace("", (), fields=dict.fromkeys(self.id_fields, trace.id))
        marks = map(str, filter(None, (self.content_hash, trace.group, trace.time)))
        return {*marks, *words_in(trace), *words_in(ids)}

    def value(self, name: str) -> str | None:
        if self.id_fields == (name,):
            return self.trace.id
        file = self.trace.source_file if is_source_file(name) else None
        text = id_text(field_at(self.trace.fields, name)) or file
        return None if text and REDACTED in text else text


def stored_ids(
    project: ProjectFolder, source: str, staged: Path, id_field: str, scratch: Path
) -> dict[str, str]:
    """A row's id in the file -> the other id under which the project holds it."""
    store, rows = project.store, parquet_files([staged])
    known = dict(
        store.tuples(
            "SELECT min(file_id), trace_id FROM (SELECT file_id, trace_id FROM {stored.rereadings} "
            "UNION SELECT file_id, trace_id FROM {stored.other_ids}) "
            f"ANTI JOIN {rows} USING (trace_id) WHERE file_id IN (SELECT trace_id FROM {rows} "
            "EXCEPT SELECT trace_id FROM {stored.traces}) GROUP BY trace_id"
        )
    )
    tables = f"WITH staged AS NOT MATERIALIZED (FROM {rows}) {sql.query('unmatched_ids')}"
    asked = {
        "made": _MADE_ID,
        "source": Path(source).name,
        "id_field": id_field,
        # Traces of 0.1.0, and those that an audit drew, do not say where their ids came from.
        "usual": plain_name(project.settings.fields.id or "id"),
    }

    def unmatched(query: str) -> Iterator[dict[str, Any]]:
        store.copy_to(scratch / "unmatched", f"{tables} {query}", **asked)
        taken = {*known, *known.values()}
        yield from (x for x in parquet_rows(scratch / "unmatched") if x["trace_id"] not in taken)

    held = store.tuples(f"{tables} SELECT source, count(*) FROM only_old GROUP BY ALL", **asked)
    if not held:
        return known
    total = store.value(f"{tables} SELECT count(*) FROM only_new", **asked)
    same = unmatched(
        f"SELECT * EXCLUDE (content) FROM same_content ORDER BY content_hash, {_FILE_ORDER}"
    )
    known |= _read_again(_exact_pairs(same), dict(held), total - len(known))

    old = list(map(_Row.of, unmatched(f"FROM old_readings ORDER BY {_FILE_ORDER}")))
    if old and total > len(known):
        new = map(_Row.of, unmatched(f"FROM only_new ORDER BY {_FILE_ORDER}"))
        pairs = _pairs(old, new, is_rereading)
        known |= _read_again(pairs, Counter(one.source for one in old), total - len(known))
    return known


def _read_again(
    pairs: Iterable[tuple[_Row, _Row]], held: Mapping[str, int], waiting: int
) -> dict[str, str]:
    """Among new rows a few repeat old ones by chance. A file that is read again has many.

    One row will do where a field holds the other's id.
    """
    found = [(new.trace.id, old.trace.id, old.source, _share_an_id(old, new)) for old, new in pairs]
    matched = Counter(source for _, _, source, _ in found)
    return {
        file_id: own
        for file_id, own, source, is_sure in found
        if is_sure or 2 * len(found) >= waiting or 2 * matched[source] >= held[source]
    }


def _exact_pairs(rows: Iterable[Mapping[str, Any]]) -> Iterator[tuple[_Row, _Row]]:
    for _, copies in groupby(rows, itemgetter("content_hash")):
        old: list[_Row] = []
        new: list[_Row] = []
        for row in copies:
            (old if row["is_stored"] else new).append(_Row.of(row))
        yield from _pairs(old, new, lambda one, other: not _differ(one.group, other.group))


def _pairs(
    old: list[_Row], new: Iterable[_Row], is_same: Callable[[Trace, Trace], bool]
) -> Iterator[tuple[_Row, _Row]]:
    """Each stored trace goes to one row. The one with the most words in common is tried first."""
    holders: defaultdict[str, dict[int, None]] = defaultdict(dict)
    words = [one.words() for one in old]
    for place, own in enumerate(words):
        for word in own:
            holders[word][place] = None
    for row in new:
        own = row.words()
        rarest = sorted(filter(None, map(holders.get, sorted(own))), key=len)[:3]
        near = {place for places in rarest for place in islice(places, _MOST_TRIED)}
        ranked = ((old[x].trace.group != row.trace.group, len(words[x] ^ own), x) for x in near)
        for *_, place in sorted(ranked):
            if not _are_told_apart(old[place], row) and is_same(old[place].trace, row.trace):
                for word in words[place]:
                    del holders[word][place]
                yield old[place], row
                break


def _are_told_apart(old: _Row, new: _Row) -> bool:
    if old.id_fields and old.id_fields == new.id_fields:
        return True
    return _differ(old.trace.time, new.trace.time) or any(
        _differ(old.value(name), new.value(name)) for name in (*old.id_fields, *new.id_fields)
    )


def _share_an_id(old: _Row, new: _Row) -> bool:
    return any(
        names and all(old.value(name) and old.value(name) == new.value(name) for name in names)
        for names in (old.id_fields, new.id_fields)
    )


def _differ(one: object, other: object) -> bool:
    return one is not None and other is not None and one != other
