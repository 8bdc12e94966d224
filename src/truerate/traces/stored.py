"""The project's traces, by id."""

from collections.abc import Collection

from truerate.errors import BadInput
from truerate.project_folder import ProjectFolder
from truerate.steps import step
from truerate.traces.model import Trace


def load_traces(project: ProjectFolder, trace_ids: Collection[str]) -> dict[str, Trace]:
    """Forgotten and unknown ids are left out."""
    rows = project.store.stream(
        "SELECT * FROM {stored.traces} "
        "WHERE trace_id IN (SELECT unnest($ids::VARCHAR[])) AND NOT forgotten",
        ids=list(trace_ids),
    )
    return {row["trace_id"]: Trace.from_row(row) for row in rows}


def load_trace(project: ProjectFolder, trace_id: str) -> Trace:
    found = load_traces(project, [trace_id])
    if not found:
        raise no_such_trace(trace_id)
    return found[trace_id]


def content_hashes(project: ProjectFolder, trace_ids: Collection[str]) -> dict[str, str]:
    """Trace id -> content hash, for the ids that the project has."""
    return dict(
        project.store.tuples(
            "SELECT trace_id, content_hash FROM {stored.traces} "
            "WHERE trace_id IN (SELECT unnest($ids::VARCHAR[]))",
            ids=list(trace_ids),
        )
    )


def no_such_trace(trace_id: str) -> BadInput:
    return BadInput(
        f"The project has no trace with the id {trace_id!r}.",
        step("import_traces", source="FILE").to("add traces"),
    )
