"""The part of a project's own traces that meets a condition."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import orjson

from truerate import sql
from truerate.errors import BadInput
from truerate.judges import verdict_fields
from truerate.project_folder import ProjectFolder
from truerate.samples.tables import SAMPLES
from truerate.traces import Condition, Message, NotComparable, Trace


def condition_in(project: ProjectFolder, where: str) -> Condition:
    condition = Condition.parse(where, project.settings.fields.dates)
    condition.refuse_verdicts(verdict_fields(project))
    return condition


def as_stored(where: str | None) -> str | None:
    return where and Condition.parse(where).text


def samples_meeting(project: ProjectFolder, where: str) -> set[str]:
    """The ids of the samples that were drawn with this condition."""
    return {one.sample_id for one in project.store.find(SAMPLES, condition=as_stored(where))}


def traces_meeting(project: ProjectFolder, where: str) -> list[str]:
    """The ids of the project's traces that meet it. A field that none of them has is refused."""
    condition, mapping = condition_in(project, where), project.settings.fields
    found, unseen = [], condition.fields
    for trace in traces_without_text(project, "{stored.traces}", unseen):
        value_of = partial(trace.named, mapping=mapping)
        unseen = tuple(name for name in unseen if value_of(name) is None)
        try:
            if condition.holds_for(value_of):
                found.append(trace.id)
        except NotComparable as fault:
            raise BadInput(f"The trace {trace.id[:80]!r}: {fault}.") from None
    if unseen:
        raise BadInput(f"No trace in the project has a field {unseen[0]!r}, which --where names.")
    if not found:
        raise BadInput(
            f"No trace in the project meets --where {condition.text!r}. Check its values: "
            "capitals count."
        )
    return found


def unlabelled_pool(
    project: ProjectFolder, mode: str, where: str | None
) -> tuple[str, dict[str, str]]:
    """Its query, and that query's parameters."""
    pool = sql.query("unlabelled_pool")
    if not where:
        return pool, {"mode": mode}
    return (
        f"FROM ({pool}) WHERE trace_id IN (SELECT unnest($meeting::JSON::VARCHAR[]))",
        {"mode": mode, "meeting": orjson.dumps(traces_meeting(project, where)).decode()},
    )


def traces_without_text(
    project: ProjectFolder, rows: str, names: Iterable[str], **parameters: object
) -> Iterator[Trace]:
    """With all that the named fields need. `rows` is SQL for a table of traces."""
    query = f"SELECT trace_id, {field_columns_for(names)} FROM {rows} WHERE fields NOTNULL"
    return (trace_with_fields(*row.values()) for row in project.store.stream(query, **parameters))


def field_columns_for(names: Iterable[str] | None) -> str:
    """SQL for `trace_with_fields`. Reading the text is slow, so it is read only if it must be."""
    first = "content ->> '$.messages[0].{}'"
    system = f"if(({first.format('role')}) = 'system', {first.format('text')}, NULL)"
    needed = names is None or any(map(Trace.needs_messages_for, names))
    return f"fields, {system if needed else 'NULL'} AS system, group_id, time, source_file"


def trace_with_fields(trace_id: str, fields: str, system: str | None, *rest: Any) -> Trace:
    messages = (Message("system", system),) if system else ()
    return Trace(trace_id, messages, (), orjson.loads(fields), *rest)
