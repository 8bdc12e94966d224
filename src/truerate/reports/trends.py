"""A judge's rate over time, as plots."""

from collections.abc import Sequence

from truerate.monitors import Alert, WindowResult
from truerate.reports.plots import RatePoint, rate_over_time


def plot_windows(
    windows: Sequence[WindowResult],
    alerts: Sequence[Alert] = (),
    limit: float | None = None,
    audits: Sequence[RatePoint] = (),
) -> str:
    """One monitor's windows, at least one, as SVG. Each is drawn at its end."""
    points = [
        RatePoint(window.window_end, window.rate, window.low, window.high, window.raw_rate)
        for window in windows
        if window.rate is not None and window.low is not None and window.high is not None
    ]
    first = windows[0]
    return rate_over_time(
        points,
        limit=limit,
        alerts=[
            alert.as_of
            for alert in alerts
            if alert.monitor in (None, first.monitor) and alert.as_of >= first.window_start
        ],
        audits=[audit for audit in audits if audit.time >= first.window_start],
        gaps=[window.window_end for window in windows if window.rate is None],
    )
