"""A year of a monitor's weekly labels: how often the headline holds, and when labels alert.

python -m benchmarks.coverage.weekly [--years N] [--data DIR] [--only PART]
"""

import argparse
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from scipy.special import ndtri

from truerate.stats import Batch, Drawn, Tier, share, weekly, weekly_alarms, weekly_draws

START, DAY = datetime(2026, 1, 5), timedelta(days=1)
DAYS, CHANGE_DAY, SAMPLE, LABELS = 364, 182, 200, 25
TRAFFIC = [10_000] * 5 + [5_000] * 2


@dataclass(frozen=True)
class World:
    rate: float = 0.05
    catches: float = 0.92
    agrees: float = 0.92
    # Failures of a new kind, which look to the judge like good traces that it passes.
    hidden: float = 0.0
    scored: bool = False
    # In place of a generated judge: real labels, verdicts and votes, to draw rows from.
    recorded: object = None

    @property
    def truth(self):
        return self.rate + self.hidden

    def sample(self, rng):
        luck = rng.random(SAMPLE)
        seen, failed = luck < self.rate, luck < self.truth
        if rows := self.recorded:
            bad, good = (rng.choice(np.flatnonzero(rows.failed == c), SAMPLE) for c in (1, 0))
            at = np.where(seen, bad, good)
            flagged, score = rows.flagged[at], rows.suspicion[at]
        else:
            score = rng.normal(np.where(seen, ndtri(self.catches), -ndtri(self.agrees)))
            score = np.where(failed & ~seen, -np.abs(score), score)
            flagged = score > 0
        return failed, flagged, score if self.scored else np.full(SAMPLE, np.nan)


STEADY = World()
CASES = {
    "steady at 5%": (STEADY, STEADY),
    "steady at 15%": (World(0.15), World(0.15)),
    "catching fell to 75%": (STEADY, World(catches=0.75)),
    "agreeing fell to 82%": (STEADY, World(agrees=0.82)),
    "5% became 12%, missed": (STEADY, World(hidden=0.07)),
}
# Given a week's luck and a day's waiting draws in queue order, those that are labelled that day.
REVIEWERS = {
    "label each week": lambda luck, day, queue: queue,
    "skip a week in three": lambda luck, day, queue: queue if luck > 1 / 3 else [],
    "never label one week in four": lambda luck, day, queue: (
        [one for one in queue if day - one[1] < 7] if luck > 1 / 4 else []
    ),
    "label ten days late": lambda luck, day, queue: [one for one in queue if day - one[1] >= 10],
    "label about half": lambda luck, day, queue: queue[: 6 + int(luck * 14)],
}


def year(rng, worlds, reviewer):
    """Yields each day's batches so far, true rates and samples. People label once a week."""
    batches, demands, truths, samples, queue = [], [], [], [], []
    carried, label_day = (rng.random(), rng.random()), rng.integers(7)
    for day in range(DAYS):
        world, weight = worlds[day >= CHANGE_DAY], TRAFFIC[day % 7] / SAMPLE
        failed, flagged, score = world.sample(rng)
        tiers = weekly_draws.tiers_of(2 * flagged, score)[None]
        span = START + day * DAY, START + (day + 1) * DAY
        demands.append(weekly_draws.Demand(*span, weight * weekly_draws.appeal_of(tiers).sum()))
        due = weekly_draws.labels_due(LABELS, demands[-1], demands[-8:])
        chosen, chances, carried = weekly_draws.draw_window(tiers, due, carried)
        sizes = {Tier(tier): int(size) for tier, size in enumerate(np.bincount(tiers[0])) if size}
        places = np.flatnonzero(chosen)
        drawn = [Drawn(Tier(tiers[0, at]), float(chances[at])) for at in places]
        batches.append(Batch(*span, weight, sizes, drawn))
        truths.append(world.truth)
        samples.append((failed, flagged))
        queue += [(rng.random(), day, n, bool(failed[at])) for n, at in enumerate(places)]
        if day % 7 == label_day:
            queue = sorted(one for one in queue if day - one[1] < 28)
            for one in list(reviewer(rng.random(), day, queue)):
                queue.remove(one)
                _, of_day, n, fails = one
                draws = batches[of_day].drawn
                draws[n] = draws[n]._replace(may_fail=fails, may_pass=not fails, guess=float(fails))
        yield day, batches, truths, samples


def headline(years, worlds, reviewer):
    """How often it held, its mean width, and the share of looks with too few labels for one."""
    rng, found, looks = np.random.default_rng(14), [], 0
    for _ in range(years):
        for day, batches, truths, _ in year(rng, worlds, reviewer):
            # Every fifth day, so that looks fall at each point of the reviewers' week.
            if day < 35 or day % 5:
                continue
            looks += 1
            if (period := weekly.last_weeks(batches[-49:])).labelled >= weekly.LABELS_FOR_HEADLINE:
                days = [(one.since - START).days for one in period.batches]
                weights = [one.weight for one in period.batches]
                truth = np.average([truths[one] for one in days], weights=weights)
                _, low, high = period.rate()
                found.append((low <= truth <= high, high - low))
    return *np.mean(found, axis=0), 1 - len(found) / looks


def alert_days(years, worlds, limit):
    """For each year, the first day of each alert, or infinity. The test has 40 failures."""
    rng, days = np.random.default_rng(15), np.full((years, 2), np.inf)
    for first in days:
        least = share(int(rng.binomial(40, worlds[0].catches)), 40).low
        # The most looks that there can be: each label is given on the day of its draw.
        for day, batches, _, samples in year(rng, worlds, lambda *_: []):
            _label_at_once(batches[-1], samples[-1])
            recent = batches[-63:]
            if first[0] > day and weekly_alarms.over_limit(recent, limit):
                first[0] = day
            if first[1] > day and weekly_alarms.misses_failures(recent, least):
                first[1] = day
            if np.isfinite(first).all():
                break
    return days


def _label_at_once(batch, sample):
    failed, flagged = sample
    for passed in (True, False):
        outcomes = iter(failed[flagged != passed])
        for n, one in enumerate(batch.drawn):
            if one.tier.passed == passed:
                fails = bool(next(outcomes))
                batch.drawn[n] = one._replace(may_fail=fails, may_pass=not fails, guess=1.0 * fails)


def print_headlines(years, cases, reviewers):
    for name, worlds in cases.items():
        cells = [headline(years, worlds, REVIEWERS[one]) for one in reviewers]
        shown = (f"{held:.1%}, {100 * width:.1f} ({none:.0%})" for held, width, none in cells)
        print(f"| {name} | {' | '.join(shown)} |", flush=True)


def print_false_alarms(years):
    for name, world in {"5%": STEADY, "15%": World(0.15)}.items():
        raised = np.isfinite(alert_days(years, (world, world), world.truth))
        print(f"steady at its limit of {name}: {raised.mean(axis=0)}, any {raised.any(1).mean()}")


def print_delays(years):
    for name, world in {"12%": World(hidden=0.07), "25%": World(hidden=0.2)}.items():
        delays = alert_days(years, (STEADY, world), 0.05) - CHANGE_DAY + 1
        found = np.quantile(delays, [0.5, 0.9], axis=0, method="higher").T.tolist()
        print(f"5% became {name}, missed: days to over_limit, and to judge_misses {found}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, default=100)
    parser.add_argument("--data", type=Path, help="a folder that holds nq301/")
    parser.add_argument("--only", choices=["headline", "score", "alerts", "delays", "peers"])
    options = parser.parse_args()
    cases = dict(CASES)
    if options.data:
        from benchmarks.coverage.real import recorded

        rows = recorded(options.data, "nq301")[0][0]
        cases |= {f"nq301 at {r:.0%}": (World(r, recorded=rows),) * 2 for r in (0.05, 0.15)}
    if options.only in (None, "headline"):
        print(f"| holds, width (looks with under 30 labels) | {' | '.join(REVIEWERS)} |")
        print_headlines(options.years, cases, REVIEWERS)
    if options.only in (None, "score"):
        print("With a score")
        scored = {name: [replace(w, scored=True) for w in two] for name, two in cases.items()}
        print_headlines(options.years, scored, ["label each week"])
    if options.only in (None, "alerts"):
        print_false_alarms(options.years)
    if options.only in (None, "delays"):
        print_delays(options.years)
    if options.only in (None, "peers"):
        from benchmarks.coverage.weekly_peers import print_peers

        print_peers(options.years, cases)


if __name__ == "__main__":
    main()
