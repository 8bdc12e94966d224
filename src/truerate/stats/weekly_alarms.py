"""What a monitor's weekly labels prove, when they are looked at after every run, all year."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from truerate.stats.counts import Z
from truerate.stats.weekly import (
    FOUR_WEEKS,
    LABELS_FOR_HEADLINE,
    WEEK,
    Batch,
    Period,
    Span,
    Tier,
    last_weeks,
)
from truerate.stats.weighted import AuditCounts

LONGEST_LOOK = 8 * WEEK
SPANS = (2 * WEEK, 4 * WEEK, LONGEST_LOOK)
# In standard errors. Looks share most of their labels, so dividing 5% among them would be far too
# strict. These are set by simulation: benchmarks/coverage/weekly.py.
LIMIT_Z = 4.0
MISSES_Z = 3.7


class Finding(NamedTuple):
    """A share that the labels of some weeks show, with its 95% range."""

    span: Span
    labels: int
    rate: float
    low: float
    high: float


def over_limit(batches: Sequence[Batch], limit: float) -> Finding | None:
    """The failure rate of the shortest recent stretch that is over the limit beyond chance."""
    for period in _recent(batches, SPANS):
        if period.rate(LIMIT_Z)[1] > limit:
            return Finding(period.span, period.labelled, *period.rate())
    return None


def misses_failures(batches: Sequence[Batch], least_caught: float) -> Finding | None:
    """The share of failures caught in the shortest recent stretch where it is surely under this."""
    # Two misses in one fortnight are too common by chance.
    for period in _recent(batches, SPANS[1:]):
        strict = caught_in(period, MISSES_Z)
        if strict and strict.high < least_caught:
            return caught_in(period)
    return None


def catches_again(batches: Sequence[Batch], least_caught: float) -> bool:
    """It takes four weeks of labels, since misses are few and a fortnight can pass without one."""
    period = last_weeks(batches).labelled_part if batches else None
    if not (period and period.labelled >= LABELS_FOR_HEADLINE):
        return False
    caught = caught_in(period)
    is_long = period.span.until - period.span.since >= FOUR_WEEKS
    return is_long and (caught is None or caught.rate >= least_caught)


def caught_in(period: Period, z: float = Z) -> Finding | None:
    """A doubtful label counts for the judge, and a trace with no verdict is not a miss."""
    cells, caution = period.cells(), (z / Z) ** 2
    # The counts also add the error of a sample of `size` traces, so sizes are in sampled traces.
    scale = sum(one.sampled for one in period.batches) / sum(cell.size for cell in cells)
    cells = [cell._replace(size=cell.size * scale) for cell in cells]
    share = AuditCounts(
        tuple(cell.stratum(cell.most, caution) for cell in cells if cell.tier >= Tier.NO_VERDICT),
        tuple(cell.stratum(cell.least, caution) for cell in cells if cell.tier.passed),
    ).catches
    if share is None:
        return None
    return Finding(period.span, period.labelled, share.rate, share.low, share.high)


def _recent(batches: Sequence[Batch], spans: Sequence[timedelta]) -> Iterator[Period]:
    """Late labels can still prove something of their own weeks, so unlabelled ones are left out."""
    for length in spans if batches else ():
        if (period := last_weeks(batches, length).labelled_part).labelled >= LABELS_FOR_HEADLINE:
            yield period
