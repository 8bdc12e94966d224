"""Plots of a judge's rate and of its two numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING

from truerate.reports.canvas import AMBER, BLUE, GREEN, INK, RED, as_html, canvas
from truerate.stats import Share
from truerate.validation import MINIMUM, TARGET, CutOffs
from truerate.wording import AGREES, CATCHES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Past this many points, markers would hide the line.
MOST_MARKERS = 45


@dataclass(frozen=True)
class RatePoint:
    time: datetime
    rate: float
    low: float
    high: float
    raw_rate: float | None = None


# Drawing is the slowest part of a page, and most changes to a project leave a plot as it was.
@lru_cache(maxsize=32)
def rate_over_time(
    points: tuple[RatePoint, ...],
    *,
    limit: float | None = None,
    alerts: tuple[datetime, ...] = (),
    audits: tuple[RatePoint, ...] = (),
    gaps: tuple[datetime, ...] = (),
) -> str:
    """The corrected rate in its band, beside the raw rate. The lines break at each of `gaps`."""
    from matplotlib import dates

    nothing = float("nan")
    blank = [RatePoint(time, nothing, nothing, nothing) for time in gaps]
    ordered = sorted([*points, *blank], key=lambda point: point.time)
    times = _days([point.time for point in ordered])
    few = len(points) <= MOST_MARKERS
    with canvas() as axes:
        axes.plot(
            times, [point.rate for point in ordered], color=BLUE, label="True failure rate",
            linewidth=2 if few else 1, marker="o" if few else "", markersize=4, zorder=3,
        )  # fmt: skip
        lows, highs = [point.low for point in ordered], [point.high for point in ordered]
        axes.fill_between(times, lows, highs, color=BLUE, alpha=0.18, lw=0, label="95% range")
        if few:
            # A point with no neighbour has no band.
            axes.vlines(times, lows, highs, color=BLUE, alpha=0.25, linewidth=3)
        axes.plot(
            times, [nothing if point.raw_rate is None else point.raw_rate for point in ordered],
            color=INK, label="Flagged by the judge", linewidth=1.2 if few else 0.6,
            linestyle="--" if few else "-", marker="." if few else "",
        )  # fmt: skip
        if limit is not None:
            axes.axhline(limit, color=AMBER, linewidth=1.2, label="Limit")
        if audits:
            _with_ranges(axes, _days([audit.time for audit in audits]), audits, GREEN, "Audit", "D")
        if alerts:
            axes.plot(
                _days(alerts), [0.97] * len(alerts), "v", color=RED, label="Alert",
                transform=axes.get_xaxis_transform(),
            )  # fmt: skip
        if len(set(times)) == 1 and not audits:
            axes.set_xlim(times[0] - 2, times[0] + 2)
        locator = dates.AutoDateLocator(minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_locator(locator)
        # Each tick names its own month: the usual one in the corner is that of the last tick alone.
        axes.xaxis.set_major_formatter(
            dates.ConciseDateFormatter(  # type: ignore[no-untyped-call]
                locator,
                formats=["%Y", "%b %Y", "%d %b", "%H:%M", "%H:%M", "%H:%M:%S"],
                zero_formats=["%Y", "%b %Y", "%d %b", "%d %b", "%H:%M", "%H:%M"],
                show_offset=False,
            )
        )
        axes.set_ylim(0, min(1.0, axes.get_ylim()[1] * 1.08))
        return as_html(axes, "The true failure rate over time, with its 95% range")


@lru_cache(maxsize=32)
def agreement_by_round(rounds: tuple[tuple[str, Share, Share], ...]) -> str:
    """Each is a name for the axis, then catches real failures, then agrees on good traces."""
    places = range(len(rounds))
    catches, agrees = [each[1] for each in rounds], [each[2] for each in rounds]
    with canvas() as axes:
        _with_ranges(axes, [x - 0.08 for x in places], catches, BLUE, CATCHES, "o")
        _with_ranges(axes, [x + 0.08 for x in places], agrees, GREEN, AGREES, "s")
        _bars(axes)
        axes.set_xticks(places, [name for name, _, _ in rounds])
        axes.set_xlim(-0.5, max(1, len(rounds)) - 0.5)
        lowest = min((share.low for share in (*catches, *agrees)), default=0)
        axes.set_ylim(max(-0.02, min(lowest, 0.75) - 0.05), 1.02)
        return as_html(axes, "Both numbers in each round, with their 95% ranges")


@lru_cache(maxsize=32)
def agreement_by_cut_off(found: CutOffs) -> str:
    values = [row.value for row in found.table]
    with canvas() as axes:
        axes.plot(values, [row.catches for row in found.table], "o-", color=BLUE, label=CATCHES)
        axes.plot(values, [row.agrees for row in found.table], "s-", color=GREEN, label=AGREES)
        _bars(axes)
        axes.axvline(found.current.value, color=INK, linewidth=1.2, label="Now")
        axes.set_xlabel(f"A score fails {found.setting.removeprefix('fail_')}")
        axes.set_ylim(-0.03, 1.03)
        return as_html(axes, "Both numbers at each cut-off")


def _bars(axes: "Axes") -> None:
    axes.axhline(float(TARGET), color=INK, linestyle="--", linewidth=1, label="Target")
    axes.axhline(float(MINIMUM), color=AMBER, linestyle=":", linewidth=1.4, label="Minimum")


def _days(times: Sequence[datetime]) -> list[float]:
    return [(time - datetime(1970, 1, 1)).total_seconds() / 86400 for time in times]


def _with_ranges(
    axes: "Axes",
    places: Sequence[float],
    shares: Sequence[Share] | Sequence[RatePoint],
    colour: str,
    label: str,
    marker: str,
) -> None:
    axes.vlines(places, [s.low for s in shares], [s.high for s in shares], color=colour, lw=1.6)
    axes.plot(places, [s.rate for s in shares], marker, color=colour, label=label, zorder=4)
