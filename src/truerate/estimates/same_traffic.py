"""One rate for each stretch of traffic, however often it was estimated."""

from dataclasses import dataclass
from datetime import datetime

from truerate import sql
from truerate.audits import record_readings
from truerate.errors import BadInput
from truerate.estimates.records import estimates_of
from truerate.estimates.tables import Basis, Estimate
from truerate.project_folder import ProjectFolder


@dataclass(frozen=True)
class TrafficRate:
    # The traffic's own time or, where its traces have none, when it was first sampled.
    dated_at: datetime
    # The one that stands: an audited one, or else the newest.
    estimate: Estimate
    # What all its estimates cost. None if any of that is unknown.
    cost: float | None


def traffic_rates(project: ProjectFolder, judge: str) -> list[TrafficRate]:
    """Oldest traffic first."""
    firsts = {
        own: (first, at) for own, first, at in project.store.tuples(sql.query("same_traffic"))
    }
    alike: dict[tuple[str, datetime], list[Estimate]] = {}
    for one in estimates_of(project, judge):
        alike.setdefault(firsts.get(one.sample_id, (one.sample_id, one.dated_at)), []).append(one)
    rates = [
        TrafficRate(
            dated_at,
            max(found, key=lambda one: (one.basis == Basis.OWN_AUDIT, one.estimated_at)),
            _cost(found),
        )
        for (_, dated_at), found in alike.items()
    ]
    return sorted(rates, key=lambda one: one.dated_at)


def estimate_with_id(project: ProjectFolder, judge: str, estimate_id: str) -> Estimate:
    """With its audited rate, if it has one."""
    record_readings(project)
    query = "SELECT * FROM {_headlines} WHERE estimate_id = $id AND judge = $judge"
    if not (found := project.store.rows(Estimate, query, id=estimate_id, judge=judge)):
        raise BadInput(f"{judge} has no such estimate: {estimate_id[:80]!r}.")
    return found[0]


def period_of(project: ProjectFolder, sample_id: str) -> tuple[datetime, datetime] | None:
    query = "SELECT since, until FROM {_sample_times} WHERE sample_id = $id AND since NOTNULL"
    return next(iter(project.store.tuples(query, id=sample_id)), None)


def _cost(estimates: list[Estimate]) -> float | None:
    """A version's replies are paid for once, and its largest sample holds all the others."""
    by_size = sorted(estimates, key=lambda one: one.sampled)
    paid = {one.fingerprint: one.cost for one in by_size}.values()
    return None if None in paid else sum(cost or 0 for cost in paid)
