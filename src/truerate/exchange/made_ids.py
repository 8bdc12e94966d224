"""Finding the stored trace of a row with no id. Its id came from its content, as then read."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from truerate import sql
from truerate.exchange.resemblance import is_rereading, words_in
from truerate.project_folder import ProjectFolder
from truerate.store import parquet_files
from truerate.traces import Trace, parquet_rows

_MADE_ID = r"t-[0-9a-f]{16}(-\d+)?"
# A row whose rarest word is in more traces than this has nothing to know it by.
_MOST_TRIED = 200


def stored_ids(project: ProjectFolder, source: str, staged: Path, scratch: Path) -> dict[str, str]:
    """The id made for a row today -> the id under which the project holds another reading of it."""
    store, rows = project.store, parquet_files([staged])
    known = dict(
        store.tuples(
            "SELECT file_id, trace_id FROM {stored.rereadings} "
            f"ANTI JOIN {rows} USING (trace_id) WHERE file_id IN (SELECT trace_id FROM {rows})"
        )
    )
    query = f"WITH staged AS (FROM {rows}) {sql.query('unmatched_made_ids')}"
    asked = {"made": _MADE_ID, "source": Path(source).name}
    if not store.copy_to(scratch / "old", query, stored=True, **asked):
        return known
    waiting = store.copy_to(scratch / "new", query, stored=False, **asked)
    taken = set(known.values())
    old = [row for row in parquet_rows(scratch / "old") if row["trace_id"] not in taken]
    new = (Trace.from_row(x) for x in parquet_rows(scratch / "new") if x["trace_id"] not in known)
    pairs = dict(_matched([Trace.from_row(row) for row in old], new)) if waiting else {}
    # Among new rows a few resemble old ones by chance. A file that is read again has many.
    source_of = {row["trace_id"]: row["source"] for row in old}
    held, matched = Counter(source_of.values()), Counter(map(source_of.get, pairs.values()))
    again = {name for name in held if 2 * matched[name] >= min(held[name], waiting - len(known))}
    return known | {made: own for made, own in pairs.items() if source_of[own] in again}


def _matched(old: list[Trace], new: Iterator[Trace]) -> Iterator[tuple[str, str]]:
    holders: defaultdict[str, list[int]] = defaultdict(list)
    words = [set(words_in(trace)) for trace in old]
    for place, own in enumerate(words):
        for word in own:
            holders[word].append(place)
    taken: set[int] = set()
    for trace in new:
        own = set(words_in(trace))
        rarest = sorted((holders[word] for word in sorted(own) if word in holders), key=len)[:3]
        near = {place for places in rarest for place in places[:_MOST_TRIED]} - taken
        ranked = ((old[one].group != trace.group, len(words[one] ^ own), one) for one in near)
        for *_, place in sorted(ranked):
            if old[place].time in (None, trace.time) and is_rereading(old[place], trace):
                taken.add(place)
                yield trace.id, old[place].id
                break
