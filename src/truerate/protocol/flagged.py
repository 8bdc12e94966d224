"""The traces that a judge flagged in an estimate's sample."""

from dataclasses import dataclass

from truerate import sql
from truerate.project import Project
from truerate.protocol.labels import record_sightings
from truerate.store.tables.estimates import Estimate
from truerate.traces.model import Trace


@dataclass(frozen=True)
class Flagged:
    trace: Trace
    critique: str | None


def show_flagged(
    project: Project, estimate: Estimate, limit: int, offset: int = 0
) -> tuple[list[Flagged], int]:
    """Some of them, and how many there are. Whoever reads the list has seen their verdicts."""
    rows = list(
        project.store.stream(
            sql.query("flagged_traces"),
            seed=str(project.seed),
            limit=limit,
            offset=offset,
            **estimate.model_dump(include={"mode", "run_id", "sample_id"}),
        )
    )
    record_sightings(project, estimate.mode, (row["content_hash"] for row in rows))
    flagged = [Flagged(Trace.from_row(row), row["critique"]) for row in rows]
    return flagged, rows[0]["total"] if rows else 0
