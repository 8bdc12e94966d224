"""Tests that a monitor may repeat after every run, all year, without crying wolf.

Each look compares the last 1, 2, 4 ... runs with a reference. A test's yearly chance of a false
alarm is divided evenly among all the looks and spans of a year (Bonferroni), so it holds however
they are correlated.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

# Each alert's share of the 5% chance of any false alarm in a year. These come to 3.3 points.
# Windows that are empty by chance take 0.2, and alerts from labels the other 1.5.
RISE_BUDGET = 0.01
NO_VERDICT_BUDGET = 0.002
DRIFT_BUDGET = 0.003
LIMIT_SAMPLING_BUDGET = 0.003
LIMIT_FINAL_TEST_BUDGET = 0.015


@dataclass(frozen=True)
class Tally:
    """What one run counted, or several runs together."""

    count: float
    total: float
    design_effect: float = 1.0

    @property
    def rate(self) -> float:
        return self.count / self.total


class Runs:
    """Runs, oldest first, as running sums: a look costs the same however many there are."""

    def __init__(self, tallies: Iterable[Tally] = ()) -> None:
        self._last: Tally | None = None
        self._sums = [(0.0, 0.0, 0.0, 0.0)]
        for tally in tallies:
            self.add(tally)

    def __len__(self) -> int:
        return len(self._sums) - 1

    def add(self, run: Tally) -> None:
        count, total, inflated, steps = self._sums[-1]
        if last := self._last:
            variance = last.design_effect / last.total + run.design_effect / run.total
            steps += (run.rate - last.rate) ** 2 / variance
        inflated += run.total * run.design_effect
        self._sums.append((count + run.count, total + run.total, inflated, steps))
        self._last = run

    def pooled(self, start: int, stop: int) -> Tally:
        before, after = self._sums[start], self._sums[stop]
        total = after[1] - before[1]
        return Tally(after[0] - before[0], total, (after[2] - before[2]) / total)

    def wobble(self, stop: int) -> float:
        """How much more the first runs vary than sampling explains, as when weekends differ.

        It is taken from neighbours' differences, so one lasting step barely moves it.
        """
        rate = self.pooled(0, stop).rate
        if stop < 3 or rate in (0, 1):
            return 1.0
        return max(1.0, self._sums[stop][3] / (stop - 1) / (rate * (1 - rate)))


@dataclass(frozen=True)
class Change:
    """The last `runs` runs, and the share from which they differ beyond chance."""

    runs: int
    recent: Tally
    reference: float

    @property
    def is_up(self) -> bool:
        return self.recent.rate > self.reference


@dataclass(frozen=True)
class Watch:
    """A sequential test that errs, in each direction, in at most `budget` of steady years."""

    budget: float
    runs_a_year: float

    @cached_property
    def spans(self) -> list[int]:
        """Powers of two, up to about two months of runs."""
        return [2**power for power in range(round(math.log2(max(self.runs_a_year / 6, 4))) + 1)]

    @cached_property
    def threshold(self) -> float:
        looks = max(1.0, self.runs_a_year) * len(self.spans)
        return -NormalDist().inv_cdf(self.budget / looks)

    def shift(self, runs: Runs) -> Change | None:
        """Whether the newest runs differ from all the ones before them, and from which run on."""
        best, found = self.threshold, None
        for span in self.spans:
            if (split := len(runs) - span) < 1:
                break
            recent, earlier = runs.pooled(split, len(runs)), runs.pooled(0, split)
            score = _two_share_score(recent, earlier) / math.sqrt(runs.wobble(split))
            if score >= best:
                best, found = score, Change(span, recent, earlier.rate)
        return found and likeliest_shift(runs, up=found.is_up)

    def beyond(self, runs: Runs, line: float) -> Change | None:
        """Whether the newest runs are above or below a share that has no error of its own."""
        best, found = self.threshold, None
        for span in self.spans:
            if span > len(runs):
                break
            recent = runs.pooled(len(runs) - span, len(runs))
            if (score := _one_share_score(recent, line)) >= best:
                best, found = score, Change(span, recent, line)
        return found


def likeliest_shift(runs: Runs, *, up: bool) -> Change | None:
    """The step that explains the runs best. A test tries few spans, but a date needs them all."""
    count = len(runs)
    steps = [(runs.pooled(split, count), runs.pooled(0, split)) for split in range(1, count)]
    scored = [
        (_two_share_score(recent, earlier), Change(count - split, recent, earlier.rate))
        for split, (recent, earlier) in enumerate(steps, 1)
        if (recent.rate > earlier.rate) == up
    ]
    return max(scored, key=lambda pair: pair[0])[1] if scored else None


def likeliest_excess(runs: Runs, line: float) -> Change:
    """The newest runs that are most clearly above the line."""
    count = len(runs)
    spans = [Change(span, runs.pooled(count - span, count), line) for span in range(1, count + 1)]
    return max(spans, key=lambda one: one.is_up * _one_share_score(one.recent, line))


def stays_above(runs: Runs, line: float, last: int) -> bool:
    """Whether each of the `last` runs is above the line."""
    count = len(runs)
    newest = range(count - last, count)
    return count >= last and all(runs.pooled(at, at + 1).rate > line for at in newest)


def flagged_share_at_limit(
    *, caught: float, failures: float, agreed: float, good: float, limit: float
) -> float:
    """The most that the judge could be flagging while the true rate is at `limit`.

    The final test's error is the same on every day, so it is allowed for once, here, and no
    number of runs shrinks it. The two shares' limits are combined by MOVER. They are Clopper and
    Pearson's, because Jeffreys' overspend the budget when a test happens to show no false alarm.
    """
    from scipy.special import betaincinv

    def margin(count: float, total: float) -> float:
        if count >= total:
            return 0.0
        high = betaincinv(count + 1, total - count, 1 - LIMIT_FINAL_TEST_BUDGET)
        return float(high) - count / total

    alarms = good - agreed
    expected = limit * caught / failures + (1 - limit) * alarms / good
    error = math.hypot(limit * margin(caught, failures), (1 - limit) * margin(alarms, good))
    return min(1.0, expected + error)


def _effective(tally: Tally) -> tuple[float, float]:
    return tally.count / tally.design_effect, tally.total / tally.design_effect


def _two_share_score(first: Tally, second: Tally) -> float:
    """The root of the likelihood ratio statistic, which is close to normal far into the tail.

    Half a count is given up on each side: on rare events the tail is otherwise too thin.
    """
    higher, lower = (first, second) if first.rate > second.rate else (second, first)
    (count, total), (other, other_total) = _effective(higher), _effective(lower)
    count, other = count - 0.5, other + 0.5
    if count / total <= other / other_total:
        return 0.0
    common = (count + other) / (total + other_total)
    return math.sqrt(_deviance(count, total, common) + _deviance(other, other_total, common))


def _one_share_score(tally: Tally, line: float) -> float:
    count, total = _effective(tally)
    excess = count - line * total
    if abs(excess) <= 0.5:
        return 0.0
    if line in (0, 1):
        return math.inf
    return math.sqrt(_deviance(count - math.copysign(0.5, excess), total, line))


def _deviance(count: float, total: float, rate: float) -> float:
    cells = ((count, total * rate), (total - count, total * (1 - rate)))
    return max(0.0, 2 * sum(seen * math.log(seen / due) for seen, due in cells if seen > 0))
