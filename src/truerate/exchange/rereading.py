"""Known traces that a file now gives another reading of: offering it, and taking it.

A trace keeps its id, and so its labels and its split. Its verdicts stay with the old content.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from truerate.errors import BadInput
from truerate.exchange.resemblance import is_rereading
from truerate.labels import LABELS, SHOWN_VERDICTS
from truerate.project_folder import ProjectFolder
from truerate.store import parquet_files
from truerate.traces import REREADINGS, TRACES, Rereading, Trace, parquet_rows
from truerate.validation import write_lock
from truerate.wording import counted

_CONTENT = ("content_hash", "content", "turns", "copy_key")


@dataclass(frozen=True)
class Rereadings:
    project: ProjectFolder
    # Parquet of the new readings, each with its `old_hash`.
    path: Path
    rows: tuple[Rereading, ...]

    def store(self) -> None:
        """The traces go last, so that importing again finishes what a crash left."""
        store, new = self.project.store, parquet_files([self.path])
        write_lock(self.project)  # It takes what it needs from the old text first.
        store.append(REREADINGS, self.rows)
        store.append_query(
            SHOWN_VERDICTS,
            "SELECT DISTINCT seen.* REPLACE (new.content_hash AS content_hash) "
            f"FROM {{stored.sightings}} seen JOIN {new} new ON old_hash = seen.content_hash",
        )
        renamed = ", ".join(f"{one} AS new_{one}" for one in _CONTENT)
        changes = f"(SELECT trace_id AS id, {renamed} FROM {new})"
        is_changed = f"trace_id IN (SELECT id FROM {changes})"
        for table, columns in ((LABELS, _CONTENT[:1]), (TRACES, _CONTENT)):
            replaced = ", ".join(
                f"if({is_changed}, (SELECT new_{one} FROM {changes} WHERE id = trace_id), {one}) "
                f"AS {one}"
                for one in columns
            )
            store.rewrite(table, f"* REPLACE ({replaced})", is_changed)
        write_lock(self.project)

    def notes(self, *, taken: bool) -> list[str]:
        if not self.rows:
            return []
        ids = [row.trace_id for row in self.rows]
        traces = f"{counted(len(ids), 'known trace')}, such as {min(ids)!r}"
        notes = [
            f"Took the new reading of {traces}. Labels and splits stay."
            if taken
            else f"The file now reads differently for {traces}, and the project keeps the earlier "
            "reading. To take the new one, with the same labels and splits, add --reread."
        ]
        tested = self.project.store.tuples(
            "SELECT judge, count(DISTINCT trace_id) FROM {verdicts} WHERE purpose = 'final_test' "
            f"AND trace_id IN (SELECT trace_id FROM {parquet_files([self.path])}) "
            "GROUP BY judge ORDER BY judge"
        )
        return notes + [
            f"The final test of {judge} judged the earlier reading of {counted(count, 'trace')}, "
            f"so {'it is now' if taken else '--reread makes it'} out of date. It stays spent."
            for judge, count in tested
        ]


def find_rereadings(
    project: ProjectFolder, source: str, staged: Path, scratch: Path, stored_ids: Mapping[str, str]
) -> Rereadings:
    """Refuses a known id whose content is another conversation."""
    store, path = project.store, scratch / "rereadings"
    differing = (
        f"FROM {parquet_files([staged])} new JOIN {{stored.traces}} old USING (trace_id) "
        "WHERE old.content_hash <> new.content_hash"
    )
    store.copy_to(
        path,
        "SELECT new.*, old.content_hash AS old_hash, old.content AS old_content, "
        f"old.fields AS old_fields {differing} AND NOT forgotten",
    )
    file_ids = {own: made for made, own in stored_ids.items()}
    rows, clashes = [], []
    for row in parquet_rows(path):
        new = Trace.from_row(row)
        old = Trace.from_row(row | {"content": row["old_content"], "fields": row["old_fields"]})
        if is_rereading(old, new):
            hashes = {"old_hash": row["old_hash"], "new_hash": row["content_hash"]}
            rows.append(Rereading(trace_id=new.id, file_id=file_ids.get(new.id), **hashes))
        else:
            clashes.append(file_ids.get(new.id, new.id))
    # A forgotten trace has no text to compare, so it goes the way of the file's others.
    if not (rows or store.value("SELECT count(*) FROM {stored.rereadings}")):
        clashes += (one for (one,) in store.tuples(f"SELECT trace_id {differing} AND forgotten"))
    if clashes:
        others = f" (and so have {len(clashes) - 1:,} more)" if len(clashes) > 1 else ""
        redact = " A change to `redact` does this too." if project.settings.project.redact else ""
        raise BadInput(
            f"{source}: the id {min(clashes)!r} has other content in the project{others}, and one "
            f"id cannot have two contents.{redact} Give new traces new ids, or name another "
            "field with --id. To take only the file's labels, add --labels-only."
        )
    return Rereadings(project, path, tuple(rows))
