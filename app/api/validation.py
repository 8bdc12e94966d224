"""Tuning a judge, and its final test."""

from collections.abc import Iterable
from typing import Any, Literal, TypeVar, overload

from truerate import flows
from truerate.app.api.agreement_results import FinalTestResult, RoundResult, TwoNumbers
from truerate.app.api.base import ProjectBase, limits_of
from truerate.app.api.every_judge import EveryJudge, for_every_judge
from truerate.app.api.options import Values
from truerate.app.api.restoring import Restored, restore_judge
from truerate.app.api.result import Advised, Result
from truerate.app.api.slices import fields_in
from truerate.arguments import not_with, within
from truerate.estimates import Slice, describe_slices, measured_in_round, slices_of_round
from truerate.judges import Limits
from truerate.project_folder import ProjectFolder
from truerate.reports import judge_status, step_after_round
from truerate.stats import Kappa
from truerate.steps import Line, indented, prefixed
from truerate.validation import (
    AllReviewers,
    FinalTest,
    Flips,
    NextMove,
    ReviewerPair,
    Round,
    abandon_final_test,
    against_the_bars,
    all_reviewers,
    chosen_round,
    describe_all_reviewers,
    describe_change,
    describe_flips,
    describe_reviewers,
    first_request,
    next_move,
    rescored,
    reviewer_pairs,
    rounds_of,
)
from truerate.validation.rivals import standing_test

MOST_REPEATS = 20
PAIRS_SHOWN = 3


class AdvisedRound(Advised, RoundResult):
    next_move: NextMove


class Tuned(AdvisedRound):
    # None without `repeat`.
    flips: Flips | None


class DryRun(Result):
    model: str | None
    request: str


class Pair(Result):
    first: str
    second: str
    traces: int
    kappa: Kappa | None


class ScoredPair(TwoNumbers, Pair):
    """The second reviewer, scored as a judge would be, once the first has given both labels."""


class ReviewerAgreement(Result):
    # None until two reviewers have labelled one trace.
    all_reviewers: AllReviewers | None
    reviewers: tuple[ScoredPair | Pair, ...]


class RoundAgreement(ReviewerAgreement, AdvisedRound):
    """A round against today's labels."""

    # Empty without `by`.
    slices: tuple[Slice, ...]


class Tested(Advised, FinalTestResult):
    """A final test that has just finished."""


class Abandoned(Result):
    abandoned: bool = True
    mode: str


class ValidationMethods(ProjectBase):
    @overload
    def tune(
        self,
        judge: str | None = None,
        *,
        repeat: int | None = None,
        max_cost: float | None = None,
        max_calls: int | None = None,
    ) -> Tuned: ...
    @overload
    def tune(self, judge: str | None = None, *, dry_run: Literal[True]) -> DryRun: ...
    @overload
    def tune(
        self, judge: str | None = None, *, restore: Literal[True], dry_run: bool = False
    ) -> Restored: ...
    @overload
    def tune(self, *, every_judge: Literal[True], **more: Any) -> EveryJudge[Tuned]: ...
    @overload
    def tune(self, judge: str | None = None, *, dry_run: bool, **more: Any) -> Result: ...
    def tune(  # type: ignore[misc]
        self,
        judge: str | None = None,
        *,
        dry_run: bool = False,
        restore: bool = False,
        repeat: int | None = None,
        every_judge: bool = False,
        max_cost: float | None = None,
        max_calls: int | None = None,
    ) -> Result:
        """Run a tuning round: judge the tuning split, and give the two numbers and the next move.

        `repeat` asks that many more times, and counts the flips. `dry_run` gives one exact
        request, and calls nothing. `restore` runs no round: it puts the judge back as it was in its
        final test, and with `dry_run` only shows the difference.
        """
        within(1, MOST_REPEATS, repeat=repeat)
        limits = limits_of(max_cost, max_calls)
        not_with("--dry-run", dry_run, repeat=repeat, max_cost=max_cost, max_calls=max_calls)
        not_with("--restore", restore, repeat=repeat, max_cost=max_cost, max_calls=max_calls)
        not_with("--every-judge", every_judge, dry_run=dry_run, restore=restore)
        not_with("a judge's name", judge, every_judge=every_judge)
        project = self._open()
        if every_judge:
            return for_every_judge(project, lambda one: self._tuned(one, repeat, limits))
        judge = project.judge_name(judge)
        if restore:
            return restore_judge(project, judge, dry_run=dry_run)
        if dry_run:
            request = first_request(project, judge)
            return DryRun(model=project.judge(judge).model, request=request).described([request])
        return self._tuned(judge, repeat, limits)

    def _tuned(self, judge: str, repeat: int | None, limits: Limits) -> Tuned:
        if repeat is None:
            tuned = self._run(flows.tune, judge, limits)
            return _advised(Tuned, self._open(), tuned, [], flips=None)
        tuned, flips = self._run(flows.tune_and_repeat, judge, repeat, limits)
        return _advised(Tuned, self._open(), tuned, describe_flips(flips), flips=flips)

    def agreement(
        self,
        judge: str | None = None,
        *,
        round: int | None = None,
        where: str | None = None,
        by: Values = None,
    ) -> RoundAgreement | ReviewerAgreement:
        """A round's two numbers against today's labels, and how far reviewers agree.

        Before the first round, it has the reviewers alone. `where` keeps the tuning traces that
        meet a condition, and `by` names the fields whose values each get two numbers of their own.
        """
        project = self._open()
        judge = project.judge_name(judge)
        mode = project.judge(judge).mode
        pairs = [_pair(one) for one in reviewer_pairs(project, mode)]
        overall = all_reviewers(project, mode)
        lines: list[Line] = [*describe_all_reviewers(overall)] if overall else []
        lines += [line for pair in pairs[:PAIRS_SHOWN] for line in pair.lines]
        fields = fields_in(by)
        if pairs and round is None and not (fields or where) and not rounds_of(project, judge):
            lines.insert(0, f"{judge} has no tuning round yet.")
            return ReviewerAgreement(all_reviewers=overall, reviewers=pairs).described(lines)
        recorded = chosen_round(project, judge, round)
        if (today := rescored(project, recorded)) != recorded:
            lines.insert(0, "This is against today's labels, which have changed since the round.")
        part = measured_in_round(project, today, where) if where else None
        slices = slices_of_round(project, today, fields, where) if fields else ()
        table = [*indented(describe_slices(slices))]
        more = {"all_reviewers": overall, "reviewers": pairs, "slices": slices}
        whole = _advised(RoundAgreement, project, today, [*table, *lines], **more)
        if part is None:
            return whole
        # What to do next is a matter for the whole round.
        result = RoundAgreement.of(
            part, next_move=whole.next_move, next_step=whole.next_step, **more
        )
        title = f"Round {today.number} of {judge}, on only the traces where {where}"
        return result.described([title, *indented(result.lines), *table])

    @overload
    def final(
        self,
        judge: str | None = None,
        *,
        yes: bool = False,
        below_minimum: bool = False,
        max_cost: float | None = None,
        max_calls: int | None = None,
    ) -> Tested: ...
    @overload
    def final(self, judge: str | None = None, *, abandon: Literal[True]) -> Abandoned: ...
    @overload
    def final(self, *, every_judge: Literal[True], **more: Any) -> EveryJudge[Tested]: ...
    @overload
    def final(self, judge: str | None = None, *, abandon: bool, **more: Any) -> Result: ...
    def final(  # type: ignore[misc]
        self,
        judge: str | None = None,
        *,
        yes: bool = False,
        below_minimum: bool = False,
        abandon: bool = False,
        every_judge: bool = False,
        max_cost: float | None = None,
        max_calls: int | None = None,
    ) -> Result:
        """Run the final test. It spends the sealed test set, once, so it needs `yes`.

        `below_minimum` tests a judge that tuning put at or under 80%. `abandon` releases an
        unfinished test that has shown nothing. `every_judge` tests each that has no current test.
        """
        limits = limits_of(max_cost, max_calls)
        not_with("--abandon", abandon, yes=yes, below_minimum=below_minimum)
        not_with("--abandon", abandon, max_cost=max_cost, max_calls=max_calls)
        not_with("--every-judge", every_judge, abandon=abandon)
        not_with("a judge's name", judge, every_judge=every_judge)
        project = self._open()

        def test(name: str) -> FinalTest:
            return self._run(flows.final_test, name, yes, below_minimum, limits)

        if every_judge:
            return for_every_judge(
                project, lambda one: _tested(project, one, standing_test(project, one) or test(one))
            )
        judge = project.judge_name(judge)
        if abandon:
            mode = abandon_final_test(project, judge).mode
            released = f"Released. The test set of {mode} is sealed and unspent."
            return Abandoned(mode=mode).described([released])
        return _tested(project, judge, test(judge))


def _tested(project: ProjectFolder, judge: str, test: FinalTest) -> Tested:
    next_step = judge_status(project, judge).next_step
    result = Tested.of(test, next_step=next_step)
    return result.described(
        [
            f"Final test of {judge}",
            *indented(result.lines),
            "It is recorded in truerate.lock, which belongs in git.",
            prefixed("Next: ", next_step),
        ]
    )


R = TypeVar("R", bound=AdvisedRound)


def _advised(
    kind: type[R], project: ProjectFolder, tuned: Round, lines: Iterable[Line], **more: Any
) -> R:
    next_step, move = step_after_round(project, tuned), next_move(project, tuned)
    result = kind.of(tuned, next_move=move, next_step=next_step, **more)
    return result.described(
        [
            f"Round {tuned.number} of {tuned.judge}: {describe_change(tuned)}",
            *indented([*result.lines, against_the_bars(tuned), *move.lines()]),
            *indented(move.cut_offs.lines() if move.cut_offs else ()),
            *lines,
            prefixed("Next: ", next_step),
        ]
    )


def _pair(found: ReviewerPair) -> Pair:
    pair = Pair.read_from(found)
    if found.agreement:
        pair = ScoredPair.of(found.agreement, **dict(pair))
    return pair.described(describe_reviewers(found))
