"""How far two reviewers agree."""

import math
from dataclasses import dataclass

from truerate.errors import BadInput
from truerate.stats.counts import Z, check_count, check_design_effect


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
