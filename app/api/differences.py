"""A against B: the true rates of two periods, or of two values of a field."""

import os
from typing import Self

from pydantic import Field

from truerate import audits, estimates
from truerate.app.api.base import ProjectBase, limits_of
from truerate.app.api.data import Data
from truerate.app.api.result import Advised
from truerate.arguments import not_with, only_with, within
from truerate.estimates import (
    Question,
    RateDifference,
    Sides,
    as_audited,
    audited_earlier,
    audited_in_other_pairs,
    describe_difference,
    differences_of,
    last_compared,
    next_step_for,
    record_difference,
)
from truerate.judges import Limits
from truerate.monitors import monitors_of, sides_in_windows
from truerate.project_folder import ProjectFolder
from truerate.samples import as_stored
from truerate.steps import advise
from truerate.watching import watcher


class Difference(Advised, RateDifference):
    sides: Sides = Field(exclude=True)
    field: str | None
    pair_on: str | None
    # Inputs that only one side has, for each side.
    unpaired: tuple[int, int]

    @classmethod
    def of(cls, found: RateDifference) -> Self:
        asked = found.sides.question
        return cls(
            **dict(found),
            field=asked.field,
            pair_on=asked.pair_on,
            unpaired=found.sides.unpaired,
            next_step=next_step_for(found),
        ).described(describe_difference(found))


class DifferenceMethods(ProjectBase):
    def difference(
        self,
        judge: str | None = None,
        *,
        before: str | None = None,
        after: str | None = None,
        field: str | None = None,
        pair_on: str | None = None,
        labels: int | None = None,
        where: str | None = None,
        during: str | None = None,
        monitor: str | None = None,
        traces: Data | None = None,
        sample: int | None = None,
        max_cost: float | None = None,
        max_calls: int | None = None,
    ) -> Difference:
        """Compare two periods, such as "14d..7d", or two values of `field`, such as two systems.

        It reads `traces`, or else a monitor's windows, or else the project's own traces. With no
        arguments, it compares the last two windows. `pair_on` names the field that says which
        input a trace answers. `labels` draws an audit of that many traces to settle it.
        """
        within(1, sample=sample)
        limits = limits_of(max_cost, max_calls)
        if labels is not None:
            # Named only here, since drawing loads SciPy.
            audits.check_budget(labels)
        needs_field = {"traces": traces, "during": during, "pair_on": pair_on}
        only_with("--field, which names what to compare", field, **needs_field)
        not_with("--traces", traces, during=during, monitor=monitor)
        not_with("--pair-on", pair_on, during=during, monitor=monitor)
        project = self._open()
        judge = project.judge_name(judge)
        path = os.fspath(traces) if isinstance(traces, str | os.PathLike) else None
        asked = Question(
            judge=judge, field=field, before=before, after=after, pair_on=pair_on,
            where=as_stored(where), during=during, monitor=monitor, traces=path, sample=sample,
        )  # fmt: skip
        # Labels settle the comparison that was just shown, even of a file beside a monitor.
        of_file = labels is not None and last_compared(project, asked)
        of_windows = during or monitor or not field or (monitors_of(project, judge) and not of_file)
        if traces is None and pair_on is None and of_windows:
            only_with("--traces FILE", None, sample=sample, max_cost=max_cost, max_calls=max_calls)
            sides = _windows(project, asked, labels)
        else:
            sides = self._judged_sides(project, asked, traces, labels, limits)
        if labels is not None:
            estimates.draw_difference_audit(project, sides, labels)
        found = record_difference(project, sides)
        if other := audited_in_other_pairs(project, found):
            text = "These sides have an audit that was paired otherwise, which does not count here."
            watcher().note(advise(text, other.sides.asked_again().to("see what it shows")))
        return Difference.of(found)

    def differences(self, judge: str | None = None, *, most: int = 10) -> tuple[Difference, ...]:
        """The comparisons made so far, newest first, with their audits' labels of today.

        It makes no call to a model.
        """
        within(1, most=most)
        project = self._open()
        return tuple(map(Difference.of, differences_of(project, project.judge_name(judge), most)))

    def _judged_sides(
        self,
        project: ProjectFolder,
        asked: Question,
        traces: Data | None,
        labels: int | None,
        limits: Limits,
    ) -> Sides:
        last = last_compared(project, asked) if traces is None and not asked.sample else None
        if last:
            return last
        from truerate.flows.differences import judge_two_sides

        with self._source_if_given(traces) as source:
            return self._run(judge_two_sides, asked, source, labels, limits)


def _windows(project: ProjectFolder, asked: Question, labels: int | None) -> Sides:
    sides = sides_in_windows(project, asked)
    if earlier := audited_earlier(project, sides):
        if labels is not None:
            watcher().note("Newer windows are left out: this question's audit was drawn before.")
            return earlier.sides
        text = "This question has an audit of earlier windows."
        watcher().note(advise(text, earlier.sides.asked_again().to("see what it shows")))
    return as_audited(project, sides)
