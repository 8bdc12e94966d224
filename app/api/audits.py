"""Labels drawn from production: audits, and how many labels a margin takes."""

from contextlib import suppress
from typing import Any, Literal, overload

from truerate.app.api.any_failure import AnyFailure
from truerate.app.api.base import ProjectBase, limits_of
from truerate.app.api.data import Data
from truerate.app.api.options import Values
from truerate.app.api.rate_results import AuditFindings
from truerate.app.api.result import Advised, Result
from truerate.app.api.slices import Slices, fields_in
from truerate.arguments import not_with, only_with, within
from truerate.audits import (
    DEFAULT_LABELS,
    audit_results,
    latest_any_result,
    latest_audit,
)
from truerate.audits.any_mode.results import any_result
from truerate.errors import BadInput
from truerate.estimates import Slice, describe_plan, estimate_with_id, plan_labels, slice_sample
from truerate.judges import Limits
from truerate.reports import judge_status
from truerate.samples import DEFAULT_SAMPLE_SIZE
from truerate.stats import ByAudit, ByFinalTest
from truerate.steps import indented, prefixed


class Audited(Advised, AuditFindings):
    """An audit, and what to do about it."""

    # Empty unless `by` is given, or the audit was drawn by slices.
    slices: tuple[Slice, ...]


class Plan(Result):
    """Two ways to the margin. A way is None where no sensible number of labels would do."""

    judge: str
    margin: float
    expected_rate: float
    by_audit: ByAudit | None
    by_final_test: ByFinalTest | None
    numbers_from: str
    rate_from: str


class AuditMethods(ProjectBase):
    @overload
    def audit(self, *, any: Literal[True], **more: Any) -> AnyFailure: ...
    @overload
    def audit(self, judge: str | None = None, **more: Any) -> Audited: ...
    def audit(  # type: ignore[misc]
        self,
        judge: str | None = None,
        *,
        labels: int | None = None,
        traces: Data | None = None,
        where: str | None = None,
        by: Values = None,
        any: bool = False,
        sample: int | None = None,
        during: str | None = None,
        monitor: str | None = None,
        estimate: str | None = None,
        max_cost: float | None = None,
        max_calls: int | None = None,
    ) -> Audited | AnyFailure:
        """Draw traces from a judged sample for people to label, or give what their labels say.

        It draws `labels` traces, or 100. With `traces`, it judges a sample of those first, and
        needs no final test. `during` is a period of a monitor's windows, as "FROM..TO", and
        `estimate` is the id of an estimate whose sample to audit. With none of the four, it gives
        the judge's latest audit. `by` shares the labels among the values of some fields, 30 to
        each unless `labels` is given, and gives each a rate. `any` draws traces to label for
        every failure mode, and gives the share that has at least one.
        """
        within(1, sample=sample)
        limits = limits_of(max_cost, max_calls)
        project = self._open()
        only_with("--traces FILE", traces, sample=sample)
        calls = any or during or traces
        only_with("--traces FILE", calls, max_cost=max_cost, max_calls=max_calls)
        only_with("--during FROM..TO", during, monitor=monitor)
        not_with("--traces", traces, during=during)
        not_with("--during", during, where=where)
        not_with("--estimate", estimate, traces=traces, during=during, where=where, any=any)
        not_with("a judge's name", judge, any=any)
        if any:
            return self._audit_any(labels, traces, sample, limits, during, monitor, where, by)
        judge, fields = project.judge_name(judge), fields_in(by)
        mode = project.judge(judge).mode
        if estimate is not None:
            run_id = estimate_with_id(project, judge, estimate).run_id
            found = latest_audit(project, judge, run_id=run_id)
        elif during is None:
            found = latest_audit(project, judge, where)
        else:
            # It loads Arrow, which no other reading command needs.
            from truerate.monitors import audit_of_windows, windows_during

            found = audit_of_windows(project, windows_during(project, judge, monitor, during))
        if labels is not None or traces is not None or found is None:
            from truerate.flows.auditing import audit

            with self._source_if_given(traces) as source:
                size = sample or DEFAULT_SAMPLE_SIZE
                drawn = self._run(
                    audit,
                    judge,
                    labels,
                    source,
                    size,
                    limits,
                    during,
                    monitor,
                    where,
                    ",".join(fields) or None,
                    estimate,
                )
            (found,) = audit_results(project, mode, audit_id=drawn.audit_id)
        status = judge_status(project, judge)
        table, next_step = None, status.next_step
        # An audit that was drawn by slices shows them unasked, while its traces have their fields.
        with suppress(*() if fields else (BadInput,)):
            if fields := fields or found.audit.sliced_by:
                ids = found.audit.sample_id, found.audit.run_id
                table = Slices.of(project, slice_sample(project, judge, *ids, fields))
                next_step = table.next_step or next_step
        result = Audited.of(
            found,
            status.validation.final_test,
            next_step=next_step,
            slices=table.slices if table else (),
        )
        current = result.fingerprint == status.version.fingerprint
        earlier = "" if current else ", of an earlier version"
        return result.described(
            [
                f"Audit of {judge}, drawn {result.drawn_at:%Y-%m-%d}{earlier}",
                *indented(result.lines),
                *(line for line in (table.lines if table else ()) if isinstance(line, str)),
                prefixed("Next: ", next_step),
            ]
        )

    def plan(
        self, judge: str | None = None, *, margin: float = 2, rate: float | None = None
    ) -> Plan:
        """How many labels of which kind, and how many sampled traces, a margin takes.

        `margin` is the wanted plus or minus, in points. `rate` is the one you expect, as 0.05.
        """
        project = self._open()
        found = plan_labels(project, project.judge_name(judge), margin, rate)
        return Plan.read_from(found, **vars(found.plan)).described(describe_plan(found))

    def _audit_any(
        self,
        labels: int | None,
        traces: Data | None,
        sample: int | None,
        limits: Limits,
        during: str | None,
        monitor: str | None,
        where: str | None,
        by: Values,
    ) -> AnyFailure:
        project, fields = self._open(), fields_in(by)
        found = latest_any_result(project, where)
        if found is None or labels is not None or traces is not None or during is not None:
            from truerate.flows import audit_any

            labels, size = (
                DEFAULT_LABELS if labels is None else labels,
                sample or DEFAULT_SAMPLE_SIZE,
            )
            with self._source_if_given(traces) as source:
                drawn = self._run(
                    audit_any, labels, source, size, limits, during, monitor, where,
                    ",".join(fields) or None,
                )  # fmt: skip
            found = any_result(project, drawn)
        return AnyFailure.of_audit(project, found, fields)
