"""The true failure rate of a sample."""

from typing import Any, Literal, overload

from truerate import flows
from truerate.app.api.any_failure import AnyFailure
from truerate.app.api.base import ProjectBase, limits_of
from truerate.app.api.data import Data
from truerate.app.api.every_judge import EveryJudge, for_every_judge
from truerate.app.api.options import Values
from truerate.app.api.rate_results import EstimateResult
from truerate.app.api.reports import JudgeState
from truerate.app.api.result import Result
from truerate.app.api.slices import Slices, fields_in, slices_of_run
from truerate.arguments import not_with, within
from truerate.errors import BadInput
from truerate.estimates import Estimate, Slice, newest_slices
from truerate.estimates.any_failure import judges_tested_for_any
from truerate.judges import Limits
from truerate.reports import judge_status, summary
from truerate.samples import DEFAULT_SAMPLE_SIZE
from truerate.steps import Step, indented, step


class Estimated(EstimateResult):
    # Empty without `by`.
    slices: tuple[Slice, ...]
    # The way to a rate for the slices that have none.
    next_steps: tuple[Step, ...]


class WholeRun(EstimateResult, JudgeState):
    """The estimate, beside where the judge now stands."""


class RateMethods(ProjectBase):
    @overload
    def estimate(
        self,
        judge: str | None = None,
        *,
        traces: Data | None = None,
        where: str | None = None,
        by: Values = None,
        sample: int = DEFAULT_SAMPLE_SIZE,
        max_cost: float | None = None,
        max_calls: int | None = None,
    ) -> Estimated: ...
    @overload
    def estimate(self, *, any: Literal[True], **more: Any) -> AnyFailure: ...
    @overload
    def estimate(self, *, every_judge: Literal[True], **more: Any) -> EveryJudge[Estimated]: ...
    @overload
    def estimate(self, judge: str | None, *, any: bool, **more: Any) -> Result: ...
    def estimate(  # type: ignore[misc]
        self,
        judge: str | None = None,
        *,
        traces: Data | None = None,
        where: str | None = None,
        by: Values = None,
        any: bool = False,
        every_judge: bool = False,
        sample: int = DEFAULT_SAMPLE_SIZE,
        max_cost: float | None = None,
        max_calls: int | None = None,
    ) -> Result:
        """Judge a random sample, and give the true failure rate with its range.

        It judges at most `sample` of `traces`, or else of the project's unlabelled traces.
        `where` keeps only those that meet a condition, such as "lang = de". `by` names the
        fields whose values each get a rate of their own. `any` gives the share of traces with at
        least one failure mode, and `every_judge` an estimate for each judge.
        """
        within(1, sample=sample)
        limits = limits_of(max_cost, max_calls)
        not_with("a judge's name", judge, any=any, every_judge=every_judge)
        not_with("--any", any, every_judge=every_judge)
        if any and by:
            audit = step("audit", any=True, by=",".join(fields_in(by)), where=where)
            raise BadInput("Only an audit gives the rate of any failure in each slice.", audit)
        project, fields = self._open(), fields_in(by)
        if not (any or every_judge):
            return self._estimated(project.judge_name(judge), traces, sample, limits, where, fields)
        with self._source_for_many(traces) as source:
            asked = source, sample, limits, where
            if any:
                return self._estimate_any(*asked)
            return for_every_judge(project, lambda one: self._estimated(one, *asked, fields))

    def slices(self, judge: str | None = None) -> tuple[Slices, ...]:
        """The judge's last table of slices by each set of fields, newest first, with no call."""
        project = self._open()
        tables = newest_slices(project, project.judge_name(judge))
        return tuple(Slices.of(project, table) for table in tables)

    def run(
        self,
        judge: str | None = None,
        *,
        traces: Data | None = None,
        where: str | None = None,
        sample: int = DEFAULT_SAMPLE_SIZE,
        yes: bool = False,
        below_minimum: bool = False,
        max_cost: float | None = None,
        max_calls: int | None = None,
    ) -> WholeRun:
        """Run the whole method on a Prefect server: split, tune, final test, estimate.

        It stops wherever a person must decide, and running it again carries on.
        """
        within(1, sample=sample)
        limits = limits_of(max_cost, max_calls)
        project = self._open()
        judge = project.judge_name(judge)
        with self._source_if_given(traces) as source, self._on_server():
            found = self._run(
                flows.validate_and_estimate,
                judge,
                source,
                sample,
                yes,
                below_minimum,
                limits,
                where,
            )
        status = judge_status(self._open(), judge)
        return WholeRun.of(found, **dict(JudgeState.from_status(status))).described(summary(status))

    def _estimated(
        self,
        judge: str,
        traces: Data | None,
        sample: int,
        limits: Limits,
        where: str | None,
        fields: tuple[str, ...],
    ) -> Estimated:
        found = self._estimate(judge, traces, sample, limits, where, fields)
        table = slices_of_run(self._open(), judge, found, fields) if fields else None
        result = Estimated.of(
            found,
            slices=table.slices if table else (),
            next_steps=table.next_step.steps if table and table.next_step else (),
        )
        lines = [f"Estimate for {judge}", *indented(result.lines)]
        return result.described([*lines, *(table.lines if table else ())])

    def _estimate_any(
        self, source: str | None, sample: int, limits: Limits, where: str | None
    ) -> AnyFailure:
        if source is None:
            raise BadInput(
                "--any needs --traces FILE: each failure mode has other unlabelled traces."
            )
        project = self._open()
        judges = judges_tested_for_any(project)
        found = [self._estimate(judge, source, sample, limits, where) for judge in judges]
        return AnyFailure.of_estimates(project, found)

    def _estimate(
        self,
        judge: str,
        traces: Data | None,
        sample: int | None,
        limits: Limits,
        where: str | None = None,
        by: tuple[str, ...] = (),
        for_gate: bool = False,
    ) -> Estimate:
        with self._source_if_given(traces) as source:
            return self._run(
                flows.estimate,
                judge,
                source,
                sample or DEFAULT_SAMPLE_SIZE,
                limits,
                where,
                ",".join(by) or None,
                for_gate,
            )
