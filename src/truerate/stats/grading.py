"""Cutting a judged sample into strata, finely where the judge gives a graded signal."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, ndtri

from truerate.stats.allocation import allocate, verdict_risks
from truerate.stats.search import last_true

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

LABELS_A_STRATUM = 12
MOST_STRATA = 24
CAUTION = 0.1
"""The price put on labelling any part of the sample thinly.

A range that assumes nothing must allow for failures hidden where few labels fell. At 0 the rate
has the least error, but its range is wider than with no signal at all.
"""


class VerdictClass(IntEnum):
    """A verdict, in order of suspicion."""

    PASSED = 0
    NO_VERDICT = 1
    FLAGGED = 2


@dataclass(frozen=True)
class Signals:
    """For each trace its class, and a suspicion on any rising scale: NaN where there is none."""

    sides: Integers
    suspicion: Floats


@dataclass(frozen=True)
class Design:
    stratum_of: Integers
    """For each trace of the sample."""
    sides: tuple[VerdictClass, ...]
    sizes: tuple[int, ...]
    labels: tuple[int, ...]


def design_audit(
    sample: Signals,
    known: Signals,
    failed: NDArray[np.bool_],
    budget: int,
    caution: float = CAUTION,
) -> Design:
    """Strata and their labels, steered by the `known` traces, of which some `failed`.

    No stratum mixes verdicts. Nothing here can bias the audit: a poor guess at where the failures
    lie only makes it less sharp.
    """
    places, known_places = _places(sample, known)
    levels, first, level_of, sizes = np.unique(
        places, return_index=True, return_inverse=True, return_counts=True
    )
    sides = sample.sides[first]
    flags = known.sides == VerdictClass.FLAGGED
    flagged, rest = verdict_risks(
        int((flags & failed).sum()),
        int(failed.sum()),
        int((~flags & ~failed).sum()),
        int((~failed).sum()),
        (sizes[sides == VerdictClass.FLAGGED].sum() + 0.5) / (sizes.sum() + 1),
    )
    if len(levels) == len(set(sides)):
        spread = np.sqrt([rest.variance, 0.25, flagged.variance])[sides]
        strata = np.arange(len(levels))
    else:
        log_odds = _slope(flags, known_places, failed) * levels
        risk = np.full(len(levels), 0.5)
        for side, mean in (
            (VerdictClass.PASSED, rest.chance),
            (VerdictClass.FLAGGED, flagged.chance),
        ):
            if (mine := sides == side).any():
                risk[mine] = _with_mean(log_odds[mine], sizes[mine], mean)
        spread = _floored(np.sqrt(risk * (1 - risk)), sizes, budget, caution)
        strata = _cut(sides, sizes * spread, min(MOST_STRATA, budget // LABELS_A_STRATUM))
    stratum_sizes = np.bincount(strata, sizes).astype(np.int64)
    spreads = np.bincount(strata, sizes * spread) / stratum_sizes
    return Design(
        strata[level_of],
        tuple(VerdictClass(side) for side in sides[np.unique(strata, return_index=True)[1]]),
        tuple(stratum_sizes.tolist()),
        tuple(allocate(stratum_sizes.tolist(), spreads.tolist(), budget)),
    )


def _places(sample: Signals, known: Signals) -> tuple[Floats, Floats]:
    """Normal scores of rank in the sample, by verdict and then suspicion, so scale is no matter."""
    count = len(sample.sides)
    sides = np.concatenate([sample.sides, known.sides])
    suspicion = np.concatenate([sample.suspicion, known.suspicion])
    ranks = np.zeros(len(sides))
    for side in VerdictClass:
        mine = sides == side
        graded = np.sort(sample.suspicion[mine[:count] & ~np.isnan(sample.suspicion)])
        within = np.full(mine.sum(), 0.5)
        if len(graded) and side is not VerdictClass.NO_VERDICT:
            values = np.nan_to_num(suspicion[mine], nan=graded[len(graded) // 2])
            ends = np.searchsorted(graded, values), np.searchsorted(graded, values, "right")
            within = (ends[0] + ends[1]) / (2 * len(graded))
        ranks[mine] = (sample.sides < side).sum() + within * mine[:count].sum()
    places = ndtri((ranks + 0.5) / (count + 1))
    return places[:count], places[count:]


def _slope(flags: NDArray[np.bool_], places: Floats, failed: NDArray[np.bool_]) -> float:
    """How fast the odds of failure rise with the signal, beyond what the verdict says.

    A logistic slope is the same however many labels of each class were collected.
    """
    features = np.column_stack([np.ones(len(places)), flags, places])
    prior, firmness = np.array([0.0, 0.0, 1.0]), np.array([0.05, 0.2, 0.5])
    fit = np.zeros(3)
    for _ in range(10):
        chance = expit(features @ fit)
        curvature = (features.T * chance * (1 - chance)) @ features + np.diag(firmness)
        fit += np.linalg.solve(curvature, features.T @ (failed - chance) - firmness * (fit - prior))
    return max(0.0, float(fit[2]))


def _with_mean(log_odds: Floats, sizes: Integers, mean: float) -> Floats:
    wanted = mean * sizes.sum()
    shift = last_true(lambda by: bool(expit(log_odds + by) @ sizes < wanted), -40, 40, steps=14)
    return expit(log_odds + shift)


def _floored(spread: Floats, sizes: Integers, budget: int, caution: float) -> Floats:
    """Raise the lowest spreads to the floor that promises the narrowest range."""

    def squared_margin(floored: Floats) -> float:
        weights = (floored @ sizes) / budget / floored
        return float((spread**2 * weights) @ sizes + caution * weights.max() ** 2)

    floors = np.average(spread, weights=sizes) * np.geomspace(0.02, 2, 16)
    choices: list[Floats] = [np.maximum(spread, floor) for floor in floors]
    return min(choices, key=squared_margin)


def _cut(sides: Integers, claims: Floats, count: int) -> Integers:
    """About `count` runs of neighbouring levels, each with an equal claim on the labels."""
    bands = np.zeros(len(sides), dtype=np.int64)
    for side in set(sides):
        mine = claims[sides == side]
        pieces = max(1, round(count * mine.sum() / claims.sum()))
        bands[sides == side] = (np.cumsum(mine) - mine / 2) / mine.sum() * pieces
    return np.unique(sides * (MOST_STRATA + 1) + bands, return_inverse=True)[1]
