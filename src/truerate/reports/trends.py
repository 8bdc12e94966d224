"""A judge's rate over time: one plot for each monitor, and one for estimates run by hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from truerate.estimates import Basis, Estimate, traffic_rates
from truerate.monitors import WindowResult, alerts_of, monitors_of, windows_of
from truerate.project_folder import ProjectFolder
from truerate.reports.plots import RatePoint, rate_over_time
from truerate.samples import Population, candidate_samples

MOST_POINTS = 200


@dataclass(frozen=True)
class Trend:
    # None for estimates run by hand, which have no windows.
    monitor: str | None
    windows: Sequence[WindowResult]
    plot: str

    @property
    def title(self) -> str:
        if self.monitor:
            return f"Monitor: {self.monitor}"
        return "Files, by their traces' times or else by when they were first sampled"


def trends_of(project: ProjectFolder, judge: str) -> list[Trend]:
    trends, alerts = [], alerts_of(project, judge)
    for name in monitors_of(project, judge):
        windows = windows_of(project, name, judge, last=MOST_POINTS)
        settings = project.settings.monitors.get(name)
        raised = tuple(
            max(alert.began_at or alert.as_of, windows[0].window_start)
            for alert in alerts
            if alert.monitor in (None, name) and alert.as_of >= windows[0].window_start
        )
        limit = settings.limit_for(judge) if settings else None
        plot = _plot([(window.dated_at, window) for window in windows], limit, raised)
        trends.append(Trend(name, windows, plot))
    candidates = candidate_samples(project)
    by_hand = [
        (one.dated_at, one.estimate)
        for one in traffic_rates(project, judge)
        if one.estimate.population == Population.PRODUCTION
        and one.estimate.window_end is None
        and one.estimate.sample_id not in candidates
    ][-MOST_POINTS:]
    if sum(_point(*one) is not None for one in by_hand) > 1:
        trends.append(Trend(None, (), _plot(by_hand)))
    return trends


def _plot(
    rates: Sequence[tuple[datetime, Estimate | WindowResult]],
    limit: float | None = None,
    alerts: tuple[datetime, ...] = (),
) -> str:
    points = [(time, one.basis, _point(time, one)) for time, one in rates]
    return rate_over_time(
        tuple(point for _, _, point in points if point),
        limit=limit,
        alerts=alerts,
        audits=tuple(point for _, basis, point in points if point and basis == Basis.OWN_AUDIT),
        gaps=tuple(time for time, _, point in points if not point),
    )


def _point(time: datetime, one: Estimate | WindowResult) -> RatePoint | None:
    """A sample that contradicts the judge's measured errors has no rate to draw."""
    if one.contradiction or one.rate is None or one.low is None or one.high is None:
        return None
    return RatePoint(time, one.rate, one.low, one.high, one.raw_rate)
