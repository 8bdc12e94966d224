"""Did it get worse? The true rates of two periods, or of two values of a field."""

from truerate.app.api.base import limits_of
from truerate.app.api.data import Data
from truerate.app.api.rates import RateMethods
from truerate.app.api.result import Result
from truerate.arguments import only_with, within
from truerate.errors import BadInput
from truerate.estimates import (
    ASSUMPTION,
    Basis,
    Direction,
    JudgedSample,
    Side,
    compare_periods,
    compare_values,
    describe_difference,
)
from truerate.monitors import recorded_windows
from truerate.validation import Outcome


class Difference(Result):
    judge: str
    before: Side
    after: Side
    # In the true failure rate, with its range. 0.02 is two points worse.
    change: float
    low: float
    high: float
    direction: Direction
    assumption: str
    basis: Basis
    # Of the final test behind it, if one is.
    outcome: Outcome | None
    below_minimum_allowed: bool


class DifferenceMethods(RateMethods):
    def difference(
        self,
        judge: str | None = None,
        *,
        before: str | None = None,
        after: str | None = None,
        field: str | None = None,
        during: str | None = None,
        monitor: str | None = None,
        traces: Data | None = None,
        sample: int | None = None,
        max_cost: float | None = None,
        max_calls: int | None = None,
    ) -> Difference:
        """Compare two periods, such as "14d..7d", or two values of `field`, such as releases.

        It reads a monitor's windows, or judges a sample of `traces`. With no arguments, it
        compares the last two windows.
        """
        within(1, sample=sample)
        limits = limits_of(max_cost, max_calls)
        only_with("--field, which names what to compare", field, traces=traces, during=during)
        only_with("--traces FILE", traces, sample=sample, max_cost=max_cost, max_calls=max_calls)
        if traces is not None and (during or monitor or before is None or after is None):
            raise BadInput(
                "--traces takes --field, --before and --after, and no --during or --monitor."
            )
        project = self._open()
        judge = project.judge_name(judge)
        if field is None:
            periods = recorded_windows(project, judge, monitor).two_periods(before, after)
            found = compare_periods(project, judge, *periods)
        else:
            if traces is None:
                samples = recorded_windows(project, judge, monitor).within(during)
            else:
                samples = [JudgedSample.of(self._estimate(judge, traces, sample, limits))]
            found = compare_values(project, judge, samples, field, before, after)
        test = found.rates.test
        return Difference.read_from(
            found,
            judge=judge,
            assumption=ASSUMPTION,
            basis=found.rates.basis,
            outcome=test and test.outcome,
            below_minimum_allowed=bool(test and test.below_minimum_allowed),
        ).described(describe_difference(found, field))
