"""How far reviewers agree."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from truerate.errors import BadInput
from truerate.stats.counts import TAIL, Z, check_count, check_design_effect


@dataclass(frozen=True)
class Kappa:
    value: float
    low: float
    high: float


def cohens_kappa(
    *, both_fail: int, first_only: int, second_only: int, both_pass: int, design_effect: float = 1.0
) -> Kappa | None:
    """Cohen's kappa with a 95% range, or None when every label is the same and it is undefined.

    The range uses the variance of Fleiss, Cohen and Everitt, with one trace added to each cell
    so that perfect agreement on a few traces does not look certain. For traces in groups, the
    counts are first divided by `design_effect`.

    >>> round(cohens_kappa(both_fail=20, first_only=5, second_only=10, both_pass=15).value, 3)
    0.4
    """
    cells = {
        "both_fail": both_fail,
        "first_only": first_only,
        "second_only": second_only,
        "both_pass": both_pass,
    }
    for name, count in cells.items():
        check_count(name, count)
    check_design_effect(design_effect)
    if not sum(cells.values()):
        raise BadInput("both_fail, first_only, second_only and both_pass cannot all be 0.")
    if sum(cells.values()) in (both_fail, both_pass):
        return None
    value, _ = _kappa_and_error(*cells.values())
    centre, error = _kappa_and_error(*(count / design_effect + 1 for count in cells.values()))
    low, high = max(-1.0, centre - Z * error), min(1.0, centre + Z * error)
    return Kappa(value, min(low, value), max(high, value))


def _kappa_and_error(*cells: float) -> tuple[float, float]:
    total = sum(cells)
    both, first_only, second_only, neither = (count / total for count in cells)
    first, second = both + first_only, both + second_only
    chance = first * second + (1 - first) * (1 - second)
    kappa = (both + neither - chance) / (1 - chance)
    slack = 1 - kappa
    variance = (
        both * (1 - (first + second) * slack) ** 2
        + neither * (1 - (2 - first - second) * slack) ** 2
        + first_only * (slack * (second + 1 - first)) ** 2
        + second_only * (slack * (first + 1 - second)) ** 2
        - (kappa - chance * slack) ** 2
    )
    return kappa, math.sqrt(max(0.0, variance) / total) / (1 - chance)


def krippendorffs_alpha(traces: Iterable[tuple[Hashable, int, int]]) -> Kappa | None:
    """From each trace's group, fail labels and pass labels. None when every label is the same.

    Reviewers need not have seen the same traces. The 95% range is from a jackknife that leaves out
    whole groups. As for Cohen's kappa, four made-up groups of average size (all fail, all pass,
    and two split) keep perfect agreement on a few traces from looking certain.

    >>> round(krippendorffs_alpha([("a", 3, 0), ("b", 0, 2), ("c", 1, 1), ("d", 1, 0)]).value, 3)
    0.5
    """
    import numpy as np
    from scipy.special import stdtrit

    # For each group: its fail labels, its pass labels, and its pairs that differ, weighted.
    sums: dict[Hashable, list[float]] = {}
    for group, fails, passes in traces:
        if fails + passes > 1:
            own = (fails, passes, fails * passes / (fails + passes - 1))
            sums[group] = [a + b for a, b in zip(own, sums.get(group, (0, 0, 0)), strict=True)]
    groups = np.array(list(sums.values()), dtype=float).reshape(-1, 3)
    fail_labels, pass_labels, differing = groups.sum(axis=0)
    if not (fail_labels and pass_labels):
        return None
    labels = fail_labels + pass_labels
    value = float(1 - differing * (labels - 1) / (fail_labels * pass_labels))
    made_up = np.array([(2, 0, 0), (0, 2, 0), (1, 1, 1), (1, 1, 1)]) * labels / len(groups) / 2
    groups = np.vstack([groups, made_up])
    total = groups.sum(axis=0)
    fail, good, split = np.vstack([total, total - groups]).T
    centre, *left_out = 1 - split * (fail + good - 1) / (fail * good)
    error = math.sqrt((len(groups) - 1) * np.var(left_out))
    reach = float(stdtrit(len(groups) - 1, 1 - TAIL)) * error
    low, high = max(-1.0, float(centre) - reach), min(1.0, float(centre) + reach)
    return Kappa(value, min(low, value), max(high, value))
