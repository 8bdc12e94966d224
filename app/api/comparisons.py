"""Two judge versions side by side: two rounds, another model, or a drafted prompt."""

from collections.abc import Sequence
from typing import Any, Self

from truerate import flows
from truerate.app.api.agreement_results import TwoNumbers
from truerate.app.api.base import ProjectBase, limits_of
from truerate.app.api.result import Result
from truerate.arguments import not_with, only_with
from truerate.errors import BadInput
from truerate.project_folder import ProjectFolder
from truerate.steps import advise, step
from truerate.validation import (
    Change,
    ComparedRun,
    Comparison,
    accept_draft,
    compare_rounds,
    describe_comparison,
    named_round,
    round_before,
)
from truerate.wording import counted


class ComparedVersion(TwoNumbers):
    name: str
    fingerprint: str
    model: str
    cost_per_thousand: float | None


class Compared(Result):
    first: ComparedVersion
    second: ComparedVersion
    traces: int
    catches: Change
    agrees: Change
    changed: tuple[str, ...]
    prompt_diff: tuple[str, ...]

    @classmethod
    def of(cls, found: Comparison, /, **more: Any) -> Self:
        sides = {"first": _version(found.first), "second": _version(found.second)}
        return cls.read_from(found, **sides, **more).described(describe_comparison(found))


class Suggested(Compared):
    """The prompt of today against a draft, on traces that the draft did not see."""

    judge: str
    disagreements_shown: int


class Accepted(Result):
    judge: str
    accepted: bool = True


class ComparisonMethods(ProjectBase):
    def compare(
        self,
        judge: str | int | None = None,
        *others: str | int,
        model: str | None = None,
        api_base: str | None = None,
        max_cost: float | None = None,
        max_calls: int | None = None,
    ) -> Compared:
        """Set two rounds, judges or models side by side on the same tuning traces.

        Name each as "JUDGE", "JUDGE:ROUND" or a round's number. One alone goes beside its
        earlier version, or with `model`, beside its own prompt on that model.
        """
        limits = limits_of(max_cost, max_calls)
        project = self._open()
        only_with("--model", model, api_base=api_base, max_cost=max_cost, max_calls=max_calls)
        names = [str(name) for name in (judge, *others) if name is not None]
        if model is None:
            return Compared.of(_compare_named(project, names))
        if len(names) > 1:
            raise BadInput("--model compares one judge with itself on that model. Name only one.")
        judge = project.judge_name(next(iter(names), None))
        return Compared.of(self._run(flows.compare_model, judge, model, api_base, limits))

    def suggest(
        self,
        judge: str | None = None,
        *,
        model: str | None = None,
        api_base: str | None = None,
        accept: bool = False,
        max_cost: float | None = None,
        max_calls: int | None = None,
    ) -> Suggested | Accepted:
        """Have a model reword the prompt from its disagreements, and score the draft.

        `model` drafts in place of the judge's own. `accept` writes the last draft to the prompt.
        """
        limits = limits_of(max_cost, max_calls)
        project = self._open()
        judge = project.judge_name(judge)
        not_with("--accept", accept, model=model, api_base=api_base)
        not_with("--accept", accept, max_cost=max_cost, max_calls=max_calls)
        only_with("--model", model, api_base=api_base)
        if accept:
            wrote = f"Wrote the draft to {accept_draft(project, judge)}."
            return Accepted(judge=judge).described([advise(wrote, step("tune", judge=judge))])
        found = self._run(flows.suggest, judge, model, api_base, limits)
        shown = found.draft.disagreements_shown
        result = Suggested.of(found.comparison, judge=judge, disagreements_shown=shown)
        return result.described(
            [
                f"A draft from {counted(shown, 'disagreement')}, scored on traces that it did "
                "not see",
                *result.lines,
                "",
                "Both leave out the errors that the draft saw, so read the change, not the level.",
                advise("", step("suggest", judge=judge, accept=True).to("accept it")),
            ]
        )


def _compare_named(project: ProjectFolder, names: Sequence[str]) -> Comparison:
    if len(names) == 3 and all(number.isdecimal() for number in names[1:]):
        names = [f"{names[0]}:{number}" for number in names[1:]]
    if len(names) > 2:
        raise BadInput("Name two things to compare. Each is JUDGE, JUDGE:ROUND or ROUND.")
    first = named_round(project, next(iter(names), None))
    if len(names) < 2:
        return compare_rounds(project, round_before(project, first), first)
    return compare_rounds(project, first, named_round(project, names[1], first.judge))


def _version(run: ComparedRun) -> ComparedVersion:
    own = {name: value for name, value in vars(run).items() if name != "agreement"}
    return ComparedVersion.of(run.agreement, **own)
