"""How many of an audit's labels each stratum gets."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from truerate.errors import BadInput
from truerate.stats.counts import check_count, check_share

FEWEST_LABELS = 2
"""What each stratum gets first, if the budget allows: one label cannot show any spread."""


class AuditPlan(NamedTuple):
    flagged: int
    passed: int


@dataclass(frozen=True)
class Risk:
    """The expected chance that a trace of some kind is a failure, and that outcome's variance."""

    chance: float
    variance: float


def plan_audit(
    *,
    caught: float,
    failures: float,
    agreed: float,
    good: float,
    flagged: float,
    sampled: float,
    budget: int,
) -> AuditPlan:
    """How many flagged traces to label, and how many passed ones, by Neyman's allocation.

    The test's counts only steer the labels. If they are wrong the audit is less sharp, and still
    right. A budget larger than the sample labels all of it.

    >>> plan_audit(caught=22, failures=25, agreed=46, good=50, flagged=100, sampled=500, budget=100)
    AuditPlan(flagged=43, passed=57)
    """
    check_share("caught", caught, "failures", failures)
    check_share("agreed", agreed, "good", good)
    check_share("flagged", flagged, "sampled", sampled)
    risks = verdict_risks(caught, failures, agreed, good, (flagged + 0.5) / (sampled + 1))
    sizes = [round(flagged), round(sampled) - round(flagged)]
    return AuditPlan(*allocate(sizes, [risk.variance**0.5 for risk in risks], budget))


def verdict_risks(
    caught: float, failures: float, agreed: float, good: float, flag_rate: float
) -> tuple[Risk, Risk]:
    """The risk among flagged traces and among the rest. Any of the counts may be 0.

    It is averaged over every catch rate and failure rate that the counts allow. Plugging in the
    observed ones would give passed traces no labels whenever the test had no miss.
    """
    import numpy as np
    from scipy.special import betaincinv

    steps = (np.arange(48) + 0.5) / 48
    # One imagined trace of each class that the judge got right stands for "better than chance".
    catches = betaincinv(caught + 1.5, failures - caught + 0.5, steps)[:, None]
    ceiling = np.minimum(flag_rate / catches, (1 - flag_rate) / (1 - catches))
    # Squared steps put Jeffreys' prior on the rate, and most points where rare failures lie.
    rate = ceiling * steps**2
    alarms = (flag_rate - rate * catches) / (1 - rate)
    log_weight = (good - agreed - 0.5) * np.log(alarms) + (agreed + 0.5) * np.log1p(-alarms)
    log_weight += 0.5 * np.log(ceiling) - 1.5 * np.log1p(-rate)
    weight = np.exp(log_weight - log_weight.max())
    among_flagged, among_rest = (
        Risk(
            float(np.average(chance, weights=weight)),
            float(np.average(chance * (1 - chance), weights=weight)),
        )
        for chance in (rate * catches / flag_rate, rate * (1 - catches) / (1 - flag_rate))
    )
    return among_flagged, among_rest


def allocate(sizes: Sequence[int], spreads: Sequence[float], budget: int) -> list[int]:
    """Give each label in turn to the stratum where it cuts the variance most (Wright, 2012)."""
    check_count("budget", budget)
    if budget != int(budget) or budget < sum(size > 0 for size in sizes):
        raise BadInput(f"budget must be a whole number, with a label a stratum, not {budget!r}.")
    labels = [0] * len(sizes)

    def claim(stratum: int) -> tuple[int, float, int]:
        have = labels[stratum]
        gain = (sizes[stratum] * spreads[stratum]) ** 2 / max(1, have * (have + 1))
        return min(have, FEWEST_LABELS), -gain, stratum

    waiting = sorted(claim(stratum) for stratum, size in enumerate(sizes) if size)
    for _ in range(min(int(budget), sum(sizes))):
        stratum = heapq.heappop(waiting)[-1]
        labels[stratum] += 1
        if labels[stratum] < sizes[stratum]:
            heapq.heappush(waiting, claim(stratum))
    return labels
