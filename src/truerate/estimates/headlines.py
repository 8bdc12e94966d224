"""A judge's one failure rate. sql/views/headlines.sql chooses it, so dashboards get the same."""

from collections.abc import Sequence
from datetime import datetime
from typing import Final, Literal

from truerate.audits import record_readings
from truerate.estimates.tables import Basis, Estimate
from truerate.project_folder import ProjectFolder
from truerate.samples import Population, candidate_samples
from truerate.values import Frozen

WEEKLY_LABELS: Final = "weekly_labels"


class Headline(Frozen):
    """A row of the `headlines` view."""

    # None where the newest sample contradicts the judge's measured errors.
    rate: float | None
    low: float
    high: float
    basis: Basis | Literal["weekly_labels"]
    # The traffic's own times. None where its traces have none.
    since: datetime | None
    until: datetime | None
    labels: int
    population: Population
    # What gave it: a monitor's weekly labels, an estimate, or an audit alone.
    monitor: str | None
    estimate_id: str | None
    audit_id: str | None


def headline_of(project: ProjectFolder, judge: str) -> Headline | None:
    record_readings(project)
    query = "SELECT * EXCLUDE (judge, mode) FROM {headlines} WHERE judge = $judge"
    return next(iter(project.store.rows(Headline, query, judge=judge)), None)


def of_newest_traffic(project: ProjectFolder, estimates: Sequence[Estimate]) -> Estimate | None:
    """In the headline's order: production first, and then by the traffic's own time."""
    placed = dict(project.store.tuples("SELECT sample_id, placed FROM {_sample_times}"))
    candidates = candidate_samples(project)
    return max(
        estimates,
        key=lambda one: (
            one.population == Population.PRODUCTION and one.sample_id not in candidates,
            placed.get(one.sample_id) or datetime.min,
            one.estimated_at,
        ),
        default=None,
    )
