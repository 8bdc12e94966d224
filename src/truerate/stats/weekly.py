"""A monitor's weekly labels: which traces to draw from each window, and the rate that they give.

The judge only sorts traces into tiers, so the rate holds however any version of it errs.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from truerate.stats.counts import Z, clip
from truerate.stats.strata import Stratum, stratified_margins

# With fewer, labels say less than the corrected rate that they would replace.
LABELS_FOR_HEADLINE = 30
WEEK = timedelta(days=7)
FOUR_WEEKS = 4 * WEEK
# A change of clocks makes a week an hour short.
NEARLY_A_WEEK = WEEK - timedelta(hours=1)


class Tier(IntEnum):
    """What the judge made of a trace. With a score, each verdict has a doubtful part."""

    SURELY_PASSED = 0
    PASSED = 1
    BARELY_PASSED = 2
    NO_VERDICT = 3
    BARELY_FLAGGED = 4
    FLAGGED = 5

    @property
    def passed(self) -> bool:
        return self < Tier.NO_VERDICT


class Drawn(NamedTuple):
    tier: Tier
    chance: float
    # Whether it may be a failure, and whether it may be good. Both hold for one that was skipped
    # or tied, and neither for one that no reviewer has reached.
    may_fail: bool = False
    may_pass: bool = False
    # The best guess, from 0 to 1.
    guess: float = 0.0

    @property
    def reached(self) -> bool:
        return self.may_fail or self.may_pass

    @property
    def labelled(self) -> bool:
        return self.reached and self.guess in (0, 1)


@dataclass(frozen=True)
class Batch:
    """One window's sample, or the traces that reached it late, and the draws from it."""

    since: datetime
    until: datetime
    # How many production traces each sampled one stands for.
    weight: float
    sizes: Mapping[Tier, float]
    drawn: Sequence[Drawn]
    design_effect: float = 1.0
    # Sampled copies of sealed traces, which count by their own labels.
    sealed: Stratum = Stratum(0, 0, 0)  # noqa: RUF009
    # Rows of the window that could not be read, any of which may be a failure.
    unreadable: float = 0

    @property
    def labelled(self) -> int:
        return sum(one.labelled for one in self.drawn)

    @property
    def sampled(self) -> float:
        return sum(self.sizes.values()) + self.sealed.size


class Span(NamedTuple):
    since: datetime
    until: datetime


class Cell(NamedTuple):
    """Traffic of one week and verdict, or tier, with the labels that equal weights would match."""

    tier: Tier
    size: float
    labels: float
    # Shares of failures: the least that the labels allow, the best guess and the most.
    least: float
    guess: float
    most: float

    def stratum(self, share: float, caution: float = 1.0) -> Stratum:
        return Stratum(self.size, self.labels / caution, share * self.labels / caution)


@dataclass(frozen=True)
class Period:
    """Some weeks of traffic. `unlabelled` are its stretches of a week or more with no label."""

    batches: Sequence[Batch]
    unlabelled: Sequence[Span]

    @property
    def span(self) -> Span:
        return _span(self.batches)

    @property
    def labelled(self) -> int:
        return sum(batch.labelled for batch in self.batches)

    @property
    def skipped(self) -> int:
        return sum(one.reached and not one.labelled for b in self.batches for one in b.drawn)

    @property
    def unreadable(self) -> float:
        return sum(batch.unreadable for batch in self.batches)

    @property
    def labelled_part(self) -> "Period":
        return Period([one for one in self.batches if not self._is_unlabelled(one)], ())

    def left_out(self, quiet: Sequence[Span]) -> list[Span]:
        """Its stretches that no batch stands for, apart from those known to have had no traffic."""
        holes, (reached, end) = [], self.span
        for since, until in sorted([*quiet, *(Span(b.since, b.until) for b in self.batches)]):
            if reached < since < end:
                holes.append(Span(reached, since))
            reached = max(reached, until)
        return holes

    def cells(self) -> list[Cell]:
        known = self.labelled_part.batches
        parts = [*_weeks(known), [one for one in self.batches if self._is_unlabelled(one)]]
        return [cell for part in parts for cell in _cells(part)]

    def rate(self, z: float = Z) -> tuple[float, float, float]:
        """The rate and its limits, for a period with a label. `z` sets their confidence.

        Traffic with no label is covered as all failures and as none. Only the best guess takes it
        to be like the rest.
        """
        cells, caution = self.cells(), (z / Z) ** 2
        judged = sum(cell.size for cell in cells)
        below = stratified_margins([cell.stratum(cell.least, caution) for cell in cells])
        above = stratified_margins([cell.stratum(cell.most, caution) for cell in cells])
        guess = sum(cell.size * _guess(cell, cells) for cell in cells)
        sealed, failed, undecided = (
            sum(one.weight * getattr(one.sealed, part) for one in self.batches)
            for part in ("size", "failures", "skipped")
        )
        traffic = judged + sealed
        rate = (guess + failed + undecided / 2) / traffic
        low = (judged * (below.rate - below.below) + failed) / traffic
        high = (judged * (above.rate + above.above) + failed + undecided) / traffic
        # Each window's sample has an error of its own, which no label removes.
        squares = sum(one.weight**2 * one.sampled * one.design_effect for one in self.batches)
        between = sum(c.size * (c.guess - rate) ** 2 for c in cells if c.labels)
        between += failed * (1 - rate) ** 2 + (sealed - failed) * rate**2
        sampling = z * math.sqrt(between / traffic * squares) / traffic
        low = clip(rate - math.hypot(max(0.0, rate - low), sampling))
        high = clip(rate + math.hypot(max(0.0, high - rate), sampling))
        unread = 1 - traffic / (traffic + self.unreadable)
        return rate, low * (1 - unread), high * (1 - unread) + unread

    def _is_unlabelled(self, batch: Batch) -> bool:
        return any(gap.since <= batch.since < gap.until for gap in self.unlabelled)


def last_weeks(batches: Sequence[Batch], length: timedelta = FOUR_WEEKS) -> Period:
    """The newest stretch of this length, from batches in order of time.

    Labels come a few days after their traffic. So the stretch ends where they do, unless that
    leaves out a week or more.
    """
    gaps, until = [], batches[-1].until
    windows = [list(same) for _, same in groupby(batches, lambda one: one.until)]
    for labelled, run in groupby(windows, lambda window: any(one.labelled for one in window)):
        if labelled:
            continue
        stretch = [batch for window in run for batch in window]
        span, waiting = _span(stretch), [one for one in stretch if one.drawn]
        if span.until - span.since >= NEARLY_A_WEEK:
            gaps.append(span)
        elif span.until == until and waiting and waiting[0].since > batches[0].since:
            until = waiting[0].since
    within = [one for one in batches if until - length < one.until <= until] or batches[-1:]
    since = _span(within).since
    return Period(within, [Span(max(g.since, since), g.until) for g in gaps if g.until > since])


def _span(batches: Sequence[Batch]) -> Span:
    return Span(min(one.since for one in batches), max(one.until for one in batches))


def _weeks(batches: Sequence[Batch]) -> list[list[Batch]]:
    """Equal stretches of about a week, so that a well labelled week never speaks for another."""
    lengths = {one.until: one.until - one.since for one in batches}
    total = sum(lengths.values(), timedelta())
    count, passed, week_of = max(1, round(total / WEEK)), timedelta(), {}
    for until, length in lengths.items():
        week_of[until] = int((passed + length / 2) / total * count)
        passed += length
    return [list(week) for _, week in groupby(batches, lambda one: week_of[one.until])]


def _cells(batches: Sequence[Batch]) -> Iterator[Cell]:
    sizes: dict[Tier, float] = defaultdict(float)
    reached = defaultdict(list)
    for batch in batches:
        for tier, size in batch.sizes.items():
            sizes[tier] += batch.weight * size
        for one in batch.drawn:
            if one.reached:
                # Labels share a group only as far as they fill their tier.
                crowding = 1 + (batch.design_effect - 1) * one.chance
                reached[one.tier].append((batch.weight / one.chance, crowding, one))
    for _, same_verdict in groupby(sorted(sizes), lambda tier: tier.passed):
        tiers = list(same_verdict)
        # One label cannot show any spread, so thinly labelled tiers of a verdict count as one.
        is_thin = any(len(reached[tier]) < 2 for tier in tiers)
        for joined in [tiers] if is_thin else [[tier] for tier in tiers]:
            labels = [label for tier in joined for label in reached[tier]]
            yield _cell(joined[-1], sum(sizes[tier] for tier in joined), labels)


def _cell(tier: Tier, size: float, labels: Sequence[tuple[float, float, Drawn]]) -> Cell:
    """Hájek's weighted shares, with Kish's effective number of labels."""
    if not labels:
        return Cell(tier, size, 0, 0, 0, 0)
    total = sum(weight for weight, _, _ in labels)
    return Cell(
        tier,
        size,
        total**2 / sum(weight**2 * crowding for weight, crowding, _ in labels),
        least=sum(weight for weight, _, one in labels if not one.may_pass) / total,
        guess=sum(weight * one.guess for weight, _, one in labels) / total,
        most=sum(weight for weight, _, one in labels if one.may_fail) / total,
    )


def _guess(cell: Cell, cells: Sequence[Cell]) -> float:
    if cell.labels:
        return cell.guess
    alike = [one for one in cells if one.labels and one.tier.passed == cell.tier.passed]
    if not alike:
        return float(not cell.tier.passed)
    return sum(one.size * one.guess for one in alike) / sum(one.size for one in alike)
