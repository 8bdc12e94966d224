"""How a week's labels are spread over a monitor's windows, and over the tiers of each."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from truerate.stats.grading import Floats, Integers, VerdictClass
from truerate.stats.weekly import FOUR_WEEKS, WEEK, Tier

# How likely a trace of each tier is to be drawn, against a passed one. They are fixed, so that a
# label stands for as much traffic in one window as in the next.
APPEAL = np.array([1.0, 1.0, 1.5, 4.0, 4.0, 4.0])
BARELY_PASSED_SHARE = 0.12
BARELY_FLAGGED_SHARE = 0.55


class Demand(NamedTuple):
    """A window's traffic, with each trace counted by its appeal."""

    since: datetime
    until: datetime
    appeal: float


def tiers_of(sides: Integers, suspicion: Floats) -> Integers:
    """Each trace's tier, from its verdict and a suspicion on any rising scale, or NaN."""
    tiers = np.array([Tier.PASSED, Tier.NO_VERDICT, Tier.FLAGGED])[sides]
    passed, flagged = (
        (sides == side) & ~np.isnan(suspicion)
        for side in (VerdictClass.PASSED, VerdictClass.FLAGGED)
    )
    if passed.any():
        cut = np.quantile(suspicion[passed], 1 - BARELY_PASSED_SHARE)
        if (barely := passed & (suspicion > cut)).any():
            tiers[passed], tiers[barely] = Tier.SURELY_PASSED, Tier.BARELY_PASSED
    if flagged.any():
        cut = np.quantile(suspicion[flagged], BARELY_FLAGGED_SHARE)
        tiers[flagged & (suspicion < cut)] = Tier.BARELY_FLAGGED
    return tiers


def labels_due(labels_a_week: int, own: Demand, known: Sequence[Demand]) -> float:
    """A window's share of the week's labels, by its traffic. `known` includes `own`.

    Traffic is set against that of the week up to the window. In a monitor's first week, it is set
    against as much of that week as is known.
    """
    first = min(one.since for one in known)
    end = max(own.until, first + WEEK)
    week = [one for one in known if end - WEEK < one.until <= end]
    since = min(max(first, end - WEEK), min(one.since for one in week))
    length: timedelta = min(max(one.until for one in week) - since, FOUR_WEEKS)
    return labels_a_week * (length / WEEK) * own.appeal / sum(one.appeal for one in week)


def chances_of(appeal: Floats, due: float) -> Floats:
    """In proportion to appeal, and adding up to `due`. None is over 1."""
    chances, full = np.ones(len(appeal)), np.zeros(len(appeal), dtype=bool)
    while not full.all():
        chances[~full] = appeal[~full] * (due - full.sum()) / appeal[~full].sum()
        if (chances <= 1).all():
            break
        full |= chances >= 1
        chances[full] = 1
    return chances


def draw_systematically(
    strata: Integers, chances: Floats, carried: float
) -> tuple[NDArray[np.bool_], float]:
    """Which traces are drawn, and what to carry to the next window. Traces come in random order.

    A stratum that is due 0.3 of a label gets one each time that the running total passes a whole
    number. `carried` starts at random in 0 to 1, which makes each trace's chance exact, and keeps
    a week's labels within one of their number even when most windows get none.
    """
    drawn = np.zeros(len(strata), dtype=bool)
    for stratum in np.unique(strata):
        places = np.flatnonzero(strata == stratum)
        carried += float(chances[places].sum())
        drawn[places[: math.floor(carried)]] = True
        carried %= 1
    return drawn, carried


def draw_window(
    tiers: Integers, due: float, carried: tuple[float, float]
) -> tuple[NDArray[np.bool_], Floats, tuple[float, float]]:
    """The drawn traces, every trace's chance, and what to carry. `tiers` has a row for each judge.

    Traces that every judge passed keep a running total of their own, so each week has some.
    """
    chances = chances_of(appeal_of(tiers), due)
    strata = np.unique(tiers, axis=1, return_inverse=True)[1].ravel()
    passed, drawn = (tiers < Tier.NO_VERDICT).all(axis=0), np.zeros(len(chances), dtype=bool)
    drawn[passed], first = draw_systematically(strata[passed], chances[passed], carried[0])
    drawn[~passed], second = draw_systematically(strata[~passed], chances[~passed], carried[1])
    return drawn, chances, (first, second)


def appeal_of(tiers: Integers) -> Floats:
    appeal: Floats = APPEAL[tiers].mean(axis=0)
    return appeal
