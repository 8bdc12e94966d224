"""The two numbers, and the bars that they must clear (rules 1 and 10)."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from truerate.stats.shares import design_effect, share
from truerate.store.tables.measurements import Agreement
from truerate.values import PassFail

MINIMUM = Fraction(80, 100)
TARGET = Fraction(90, 100)


class Judged(NamedTuple):
    label: PassFail
    verdict: PassFail | None
    group: str


def measure_agreement(judged: Iterable[Judged]) -> Agreement:
    """Needs a trace of each class. A no verdict counts against the judge."""
    traces = list(judged)
    cells = Counter((trace.label, trace.verdict) for trace in traces)
    totals = Counter(trace.label for trace in traces)
    fail, good = PassFail.FAIL, PassFail.PASS
    effects = {label: _design_effect(traces, label) for label in PassFail}
    catches = share(cells[fail, fail], totals[fail], effects[fail])
    agrees = share(cells[good, good], totals[good], effects[good])
    return Agreement(
        failures=totals[fail],
        caught=cells[fail, fail],
        missed=cells[fail, good],
        good=totals[good],
        agreed=cells[good, good],
        false_alarms=cells[good, fail],
        no_verdict=cells[fail, None] + cells[good, None],
        catches_rate=catches.rate,
        catches_low=catches.low,
        catches_high=catches.high,
        agrees_rate=agrees.rate,
        agrees_low=agrees.low,
        agrees_high=agrees.high,
        failures_design_effect=effects[fail],
        good_design_effect=effects[good],
    )


def both_above(agreement: Agreement, bar: Fraction) -> bool:
    return agreement.caught > bar * agreement.failures and agreement.agreed > bar * agreement.good


def _design_effect(traces: list[Judged], label: PassFail) -> float:
    sizes = Counter(trace.group for trace in traces if trace.label == label)
    hits = Counter(trace.group for trace in traces if trace.label == label == trace.verdict)
    return design_effect((size, hits[group]) for group, size in sorted(sizes.items()))
