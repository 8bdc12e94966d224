"""Whether a judge's errors gather in one kind of trace."""

from collections.abc import Iterable
from typing import NamedTuple

from truerate.stats.counts import check_part


class ClassErrors(NamedTuple):
    """Among traces with one label: the errors in the kind under test, and those in all."""

    errors: int
    traces: int
    all_errors: int
    all_traces: int


def bunching_p(classes: Iterable[ClassErrors], kinds_tried: int) -> float:
    """The chance that any of `kinds_tried` kinds would hold this many errors by luck alone.

    It is the exact Mantel-Haenszel test, one-sided, with Bonferroni's correction. Classes are kept
    apart, or a kind that merely holds more failures would inherit that class's error rate.

    >>> round(bunching_p([ClassErrors(3, 4, 4, 8)], kinds_tried=2), 4)
    0.4857
    """
    import numpy as np
    from scipy.special import gammaln

    chances, seen = np.ones(1), 0
    for errors, traces, all_errors, all_traces in classes:
        check_part("errors", errors, "traces", traces)
        check_part("all_errors", all_errors, "all_traces", all_traces)
        held = np.arange(min(traces, all_errors) + 1.0)
        cells = (held, traces - held, all_errors - held, all_traces - traces - all_errors + held)
        log_ways = -gammaln(np.maximum(np.array(cells) + 1, 0)).sum(axis=0)
        ways = np.exp(log_ways - log_ways.max())
        chances, seen = np.convolve(chances, ways / ways.sum()), seen + errors
    return min(1.0, kinds_tried * float(chances[seen:].sum()))
