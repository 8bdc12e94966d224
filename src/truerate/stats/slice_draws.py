"""An audit whose strata are slices and verdicts, so that each slice gets labels of its own."""

import numpy as np
from numpy.typing import NDArray

from truerate.stats.grading import Design, Integers, Signals, VerdictClass, design_audit
from truerate.stats.slices import LABELS_FOR_A_SLICE, share_labels


def design_by_slice(
    slice_of: Integers,
    sides: Integers,
    known_sides: Integers,
    failed: NDArray[np.bool_],
    budget: int,
) -> Design:
    """Slices are numbered from 0, largest first. The known traces steer, as in `design_audit`.

    Where the labels are too few to give every slice a rate, the smallest slices share strata.
    """
    slice_of = np.unique(slice_of, return_inverse=True)[1]
    if np.minimum(np.bincount(slice_of), LABELS_FOR_A_SLICE).sum() > budget:
        slice_of = np.minimum(slice_of, max(budget // LABELS_FOR_A_SLICE - 1, 0))
    stratum_of = np.zeros(len(sides), dtype=np.int64)
    classes: list[VerdictClass] = []
    sizes: list[int] = []
    labels: list[int] = []
    for number, share in enumerate(share_labels(np.bincount(slice_of).tolist(), budget)):
        mine = slice_of == number
        own = design_audit(_plain(sides[mine]), _plain(known_sides), failed, share)
        stratum_of[mine] = own.stratum_of + len(sizes)
        classes += own.sides
        sizes += own.sizes
        labels += own.labels
    return Design(stratum_of, tuple(classes), tuple(sizes), tuple(labels))


def _plain(sides: Integers) -> Signals:
    return Signals(sides, np.full(len(sides), np.nan))
