"""glide-py on the same kind of year, with 25 uniform labels a week, as its monitors expect."""

import numpy as np
from glide.estimators import PPIMeanEstimator
from glide.monitors import AsymptoticPPRM

from benchmarks.coverage.weekly import CHANGE_DAY, DAYS, LABELS, STEADY, World

WEEKS, CHANGE_WEEK = DAYS // 7, CHANGE_DAY // 7


def _year(rng, worlds):
    """Labels (NaN where there is none) and flags, with a row a week, and each week's true rate."""
    weeks = [worlds[week >= CHANGE_WEEK] for week in range(WEEKS)]
    days = np.array([[world.sample(rng)[:2] for _ in range(7)] for world in weeks], dtype=float)
    labels, flags = (days[:, :, part].reshape(WEEKS, -1) for part in (0, 1))
    for week in labels:
        week[rng.permutation(len(week))[LABELS:]] = np.nan
    return labels, flags, np.array([world.truth for world in weeks])


def _four_weeks(labels, flags):
    if np.nanmin(labels) == np.nanmax(labels):
        # glide-py raises here. Its formula gives that one value, with no width.
        return np.nanmin(labels), np.nanmax(labels)
    found = PPIMeanEstimator().estimate(labels.ravel(), flags.ravel()).confidence_interval
    return max(0.0, found.lower_bound), min(1.0, found.upper_bound)


def _alarm_week(rng, worlds, limit):
    labels, flags, _ = _year(rng, worlds)
    weeks = np.repeat(np.arange(WEEKS), labels.shape[1])
    found = AsymptoticPPRM().detect(
        labels.ravel(), flags.ravel(), weeks, False, limit, confidence_level=0.95
    )
    return found.first_alarm_index + 1 if found.drift_detected else np.inf


def print_peers(years, cases):
    rng = np.random.default_rng(16)
    for name, worlds in cases.items():
        found = []
        for _ in range(years):
            labels, flags, truths = _year(rng, worlds)
            for end in range(5, WEEKS + 1):
                low, high = _four_weeks(labels[end - 4 : end], flags[end - 4 : end])
                found.append((low <= truths[end - 4 : end].mean() <= high, high - low))
        held, width = np.mean(found, axis=0)
        print(f"PPI++ on four weeks, {name}: {held:.1%}, {100 * width:.1f}", flush=True)
    for world in (STEADY, World(0.15)):
        raised = [_alarm_week(rng, (world, world), world.truth) < np.inf for _ in range(years)]
        print(f"AsymptoticPPRM, steady at its limit of {world.truth:.0%}: {np.mean(raised):.1%}")
    for world in (World(hidden=0.07), World(hidden=0.2)):
        days = [7 * _alarm_week(rng, (STEADY, world), 0.05) - CHANGE_DAY for _ in range(years)]
        delays = np.quantile(days, [0.5, 0.9], method="higher")
        print(f"AsymptoticPPRM, 5% became {world.truth:.0%}, missed: days {delays}")
