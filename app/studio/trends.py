"""A judge's rate over time: one plot for each monitor, and one for estimates run by hand."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from markupsafe import Markup

from truerate.estimates import Basis, Estimate, estimates_of
from truerate.monitors import Alert, WindowResult, alerts_of, monitors_of, windows_of
from truerate.project_folder import ProjectFolder
from truerate.reports import RatePoint, plot_windows, rate_over_time
from truerate.samples import Population

MOST_POINTS = 200


@dataclass(frozen=True)
class Trend:
    # None for estimates run by hand.
    monitor: str | None
    plot: Markup


def trends_of(project: ProjectFolder, judge: str) -> list[Trend]:
    trends, alerts = [], alerts_of(project, judge)
    estimates = [
        one for one in estimates_of(project, judge) if one.population == Population.PRODUCTION
    ]
    for name in monitors_of(project, judge):
        windows = windows_of(project, name, judge, last=MOST_POINTS)
        settings = project.settings.monitors.get(name)
        limit = settings.limit_for(judge) if settings else None
        own = {window.estimate_id for window in windows}
        audits = _audited([one for one in estimates if one.estimate_id in own])
        trends.append(Trend(name, _windows_plot(tuple(windows), tuple(alerts), limit, audits)))
    by_hand = [one for one in estimates if one.window_end is None][-MOST_POINTS:]
    # A sample that contradicts its final test has no rate to draw.
    points = [_point(one) for one in by_hand if not one.contradiction]
    if len(points) > 1:
        gaps = tuple(one.estimated_at for one in by_hand if one.contradiction)
        trends.append(Trend(None, _points_plot(tuple(points), _audited(by_hand), gaps)))
    return trends


def _point(estimate: Estimate) -> RatePoint:
    time = estimate.window_end or estimate.estimated_at
    return RatePoint(time, estimate.rate, estimate.low, estimate.high, estimate.raw_rate)


def _audited(estimates: Iterable[Estimate]) -> tuple[RatePoint, ...]:
    return tuple(_point(one) for one in estimates if one.basis == Basis.OWN_AUDIT)


# Drawing is the slowest part of a page, and most changes to a project leave a plot as it was.
@lru_cache(maxsize=32)
def _windows_plot(
    windows: tuple[WindowResult, ...],
    alerts: tuple[Alert, ...],
    limit: float | None,
    audits: tuple[RatePoint, ...],
) -> Markup:
    return Markup(plot_windows(windows, alerts, limit, audits))


@lru_cache(maxsize=32)
def _points_plot(
    points: tuple[RatePoint, ...], audits: tuple[RatePoint, ...], gaps: tuple[datetime, ...]
) -> Markup:
    return Markup(rate_over_time(points, audits=audits, gaps=gaps))
