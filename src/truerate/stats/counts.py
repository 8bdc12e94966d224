"""What every function of counts shares: the confidence level and the checks on its arguments."""

import math
from numbers import Real

from truerate.errors import BadInput

TAIL = 0.025
"""The chance left outside each end of a 95% range."""

Z = 1.959963984540054
"""The normal quantile that leaves `TAIL` above it."""


def check_count(name: str, count: object) -> None:
    if not isinstance(count, Real) or not 0 <= float(count) < math.inf:
        raise BadInput(f"{name} must be a count of 0 or more, not {count!r}.")


def check_part(name: str, count: float, whole_name: str, whole: float) -> None:
    """`count` is part of `whole`, which may be empty."""
    check_count(name, count)
    check_count(whole_name, whole)
    if count > whole:
        raise BadInput(f"{name} ({count:g}) cannot be more than {whole_name} ({whole:g}).")


def check_share(name: str, count: float, whole_name: str, whole: float) -> None:
    """`count` over `whole` is a share."""
    check_part(name, count, whole_name, whole)
    if whole == 0:
        raise BadInput(f"{whole_name} must be more than 0: a share of nothing is unknown.")


def clip(rate: float) -> float:
    return min(1.0, max(0.0, float(rate)))


def check_design_effect(design_effect: float) -> None:
    if not 1 <= design_effect < math.inf:
        raise BadInput(f"design_effect must be 1 or more, not {design_effect!r}.")
