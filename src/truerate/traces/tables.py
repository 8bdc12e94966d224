"""Imported traces, and the samples that estimates judge."""

from datetime import datetime

from truerate.store import Table
from truerate.values import Frozen


class TraceColumns(Frozen):
    trace_id: str
    content_hash: str
    group_id: str | None
    time: datetime | None
    content: str | None
    fields: str | None
    # See `turn_marks`. They outlast the text, so that forgetting a trace regroups no others.
    turns: str | None = None
    copy_key: str | None = None
    # Its path inside the folder that was read, or the name of the one file.
    source_file: str | None = None


class StoredTrace(TraceColumns):
    source: str
    imported_at: datetime
    # Its text is gone, so it is never judged or labelled again. Its labels and counts stay.
    forgotten: bool = False
    # The field in which its file kept the ids, as `plain_name` spells it.
    id_field: str | None = None


class OtherId(Frozen):
    """A file held a known trace under this id. Later files may name the trace by it."""

    file_id: str
    trace_id: str


class Rereading(Frozen):
    """A trace took a better reading. Seals and `forget` still reach what has the old hash."""

    trace_id: str
    old_hash: str
    new_hash: str
    # For a row with no id: the one that is made from the new reading.
    file_id: str | None


# No key: de-duplicating would make every query hold all the text at once.
class KeptPlace(Frozen):
    """Where a trace stood in the random queue of format 1."""

    trace_id: str
    kept_place: str


REREADINGS = Table("rereadings", Rereading, key=("trace_id", "old_hash", "new_hash"))
OTHER_IDS = Table("other_ids", OtherId, key=("file_id",))
KEPT_PLACES = Table("kept_places", KeptPlace, key=())
TRACES = Table("traces", StoredTrace, key=())
