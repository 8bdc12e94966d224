"""The traces that a judge flagged in an estimate's sample."""

from dataclasses import dataclass

from truerate import sql
from truerate.estimates.tables import Estimate
from truerate.labels import record_shown
from truerate.project_folder import ProjectFolder
from truerate.traces import Trace


@dataclass(frozen=True)
class Flagged:
    trace: Trace
    critique: str | None


def show_flagged(
    project: ProjectFolder, estimate: Estimate, limit: int, offset: int = 0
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
    record_shown(project, estimate.mode, (row["content_hash"] for row in rows))
    flagged = [Flagged(Trace.from_row(row), row["critique"]) for row in rows]
    return flagged, rows[0]["total"] if rows else 0
