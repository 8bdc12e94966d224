"""Strata and labels for one audit of every failure mode."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from truerate.errors import BadInput
from truerate.stats.allocation import Risk, allocate
from truerate.stats.grading import Integers, VerdictClass

# A trace's stratum. After these comes one for each judge: the traces that it alone flagged.
PASSED_BY_ALL, IN_DOUBT, FLAGGED_BY_SEVERAL, FLAGGED_BY_ONE = range(4)


class AnyDesign(NamedTuple):
    stratum_of: Integers
    sizes: tuple[int, ...]
    labels: tuple[int, ...]


def design_any(sides: Integers, risks: Sequence[tuple[Risk, Risk]], budget: int) -> AnyDesign:
    """`sides` has a row for each trace and a column for each judge, of `VerdictClass` values.

    `risks` are each judge's among its flagged traces and among the rest. They only steer the
    labels. Each judge has a stratum of its own, so that the audit measures every one of them too.
    """
    flagged = sides == VerdictClass.FLAGGED
    stratum_of = np.select(
        [flagged.sum(axis=1) > 1, flagged.any(axis=1), (sides != VerdictClass.PASSED).any(axis=1)],
        [FLAGGED_BY_SEVERAL, FLAGGED_BY_ONE + flagged.argmax(axis=1), IN_DOUBT],
        PASSED_BY_ALL,
    )
    sizes = np.bincount(stratum_of, minlength=FLAGGED_BY_ONE + len(risks)).tolist()
    if budget < (needed := sum(size > 0 for size in sizes)):
        raise BadInput(f"An audit of these failure modes takes {needed} labels or more.")
    missed = sum(rest.variance for _, rest in risks)
    alone = [own.variance + missed for own, _ in risks]
    spreads = [math.sqrt(min(one, 0.25)) for one in (missed, 0.25, max(alone), *alone)]
    return AnyDesign(stratum_of, tuple(sizes), tuple(allocate(sizes, spreads, budget)))
