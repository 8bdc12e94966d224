"""A check for CI. A gate that fails is a result, and only a broken run raises."""

from pydantic import Field

from truerate.app.api.agreement_results import FinalTestResult
from truerate.app.api.base import limits_of
from truerate.app.api.data import Data
from truerate.app.api.rate_results import EstimateResult
from truerate.app.api.rates import RateMethods
from truerate.app.api.result import Result
from truerate.arguments import only_with, within
from truerate.errors import BadInput
from truerate.estimates import Gate, GateOutcome, gate_judge, gate_rate, parse_limit
from truerate.steps import Advice, indented, prefixed
from truerate.validation import State


class GateResult(Result):
    judge: str
    passed: bool
    outcome: GateOutcome
    message: Advice
    limit: float | None
    state: State
    # None unless it describes the judge as it is now.
    final_test: FinalTestResult | None = Field(exclude_if=lambda test: test is None)

    def __bool__(self) -> bool:
        """So that `assert project.gate()` fails when the gate does."""
        return self.passed

    @property
    def exit_code(self) -> int:
        return 0 if self.passed else 1


class RateGateResult(GateResult, EstimateResult):
    """The judge passed, so the rate was estimated too."""


class GateMethods(RateMethods):
    def gate(
        self,
        judge: str | None = None,
        *,
        traces: Data | None = None,
        where: str | None = None,
        limit: float | str | None = None,
        at_least: float | str | None = None,
        sample: int | None = None,
        max_cost: float | None = None,
        max_calls: int | None = None,
    ) -> GateResult:
        """Pass only if the judge is validated and current, and the rate is under `limit`.

        `at_least` is a bar for the lower ends of the judge's two ranges. Each is a rate, such as
        0.1 or "10%". With neither `traces` nor `limit`, it checks the judge alone.
        """
        within(1, sample=sample)
        limits = limits_of(max_cost, max_calls)
        if (traces is None) != (limit is None) or (isinstance(traces, str) and not traces):
            raise BadInput(
                "Give both --traces FILE and --limit RATE, or neither to check the judge alone."
            )
        only_with("--traces FILE", traces, sample=sample, max_cost=max_cost, max_calls=max_calls)
        only_with("--traces FILE", traces, where=where)
        highest, bar = (None if one is None else parse_limit(str(one)) for one in (limit, at_least))
        project = self._open()
        judge = project.judge_name(judge)
        found = gate_judge(project, judge, bar)
        if found.outcome == GateOutcome.PASSED and highest is not None:
            estimate = self._estimate(judge, traces, sample, limits, where, for_gate=True)
            found = gate_rate(found.validation, estimate, highest)
        return _result(judge, found, highest)


def _result(judge: str, found: Gate, limit: float | None) -> GateResult:
    passed, state = found.outcome == GateOutcome.PASSED, found.validation.state
    tested = found.validation.current_test
    test = FinalTestResult.of(tested) if tested else None
    result = GateResult.read_from(
        found, judge=judge, passed=passed, limit=limit, state=state, final_test=test
    )
    if found.estimate:
        result = RateGateResult.of(found.estimate, **dict(result))
    headline = prefixed("Passed. " if passed else "Failed. ", found.message)
    return result.described([headline, *indented([*(test.lines if test else ()), *result.lines])])
