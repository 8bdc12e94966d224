"""The true failure rate of a sample."""

from truerate import flows
from truerate.app.api.base import ProjectBase, limits_of
from truerate.app.api.data import Data
from truerate.app.api.options import Values
from truerate.app.api.rate_results import EstimateResult
from truerate.app.api.reports import JudgeState
from truerate.app.api.slices import Slices, fields_in, slices_of_run
from truerate.arguments import within
from truerate.estimates import Estimate, Slice, newest_slices
from truerate.judges import Limits
from truerate.reports import judge_status, summary
from truerate.samples import DEFAULT_SAMPLE_SIZE
from truerate.steps import Step, indented


class Estimated(EstimateResult):
    # Empty without `by`.
    slices: tuple[Slice, ...]
    # The way to a rate for the slices that have none.
    next_steps: tuple[Step, ...]


class WholeRun(EstimateResult, JudgeState):
    """The estimate, beside where the judge now stands."""


class RateMethods(ProjectBase):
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
    ) -> Estimated:
        """Judge a random sample, and give the true failure rate with its range.

        It judges at most `sample` of `traces`, or else of the project's unlabelled traces.
        `where` keeps only those that meet a condition, such as "lang = de". `by` names the
        fields whose values each get a rate of their own.
        """
        within(1, sample=sample)
        limits = limits_of(max_cost, max_calls)
        project, fields = self._open(), fields_in(by)
        judge = project.judge_name(judge)
        found = self._estimate(judge, traces, sample, limits, where, fields)
        table = slices_of_run(project, judge, found, fields) if fields else None
        result = Estimated.of(
            found,
            slices=table.slices if table else (),
            next_steps=table.next_step.steps if table and table.next_step else (),
        )
        lines = [f"Estimate for {judge}", *indented(result.lines)]
        return result.described([*lines, *(table.lines if table else ())])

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
        status = judge_status(project, judge)
        return WholeRun.of(found, **dict(JudgeState.from_status(status))).described(summary(status))

    def _estimate(
        self,
        judge: str,
        traces: Data | None,
        sample: int | None,
        limits: Limits,
        where: str | None = None,
        by: tuple[str, ...] = (),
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
            )
