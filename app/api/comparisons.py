"""Judge versions side by side: rounds, judges, another model, or a drafted prompt."""

from collections.abc import Sequence
from typing import Any, Self

from truerate import flows
from truerate.app.api.agreement_results import TwoNumbers
from truerate.app.api.base import ProjectBase, limits_of
from truerate.app.api.result import Result
from truerate.app.api.splits import named_mode
from truerate.arguments import not_with, only_with
from truerate.errors import BadInput
from truerate.judges import current_version
from truerate.project_folder import ProjectFolder
from truerate.steps import advise, step
from truerate.validation import (
    Change,
    ComparedRun,
    Comparison,
    Ranking,
    accept_draft,
    compare_rounds,
    describe_comparison,
    describe_ranking,
    named_round,
    rank,
    round_before,
    round_entrant,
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


class RankedVersion(ComparedVersion):
    # That it is as good as the best, allowing for how many were compared. None for the best.
    p: float | None
    # Than the best, beyond chance.
    worse: bool


class Ranked(Result):
    """Judges by the mean of their two numbers, best first."""

    best: str
    judges: tuple[RankedVersion, ...]
    traces: int
    notes: tuple[str, ...]

    @classmethod
    def of(cls, found: Ranking) -> Self:
        judges = [RankedVersion.of(x.agreement, **_own(x), worse=x.worse) for x in found.judges]
        ranked = cls.read_from(found, best=judges[0].name, judges=judges)
        return ranked.described(describe_ranking(found))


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
        all: bool = False,
        model: str | None = None,
        api_base: str | None = None,
        max_cost: float | None = None,
        max_calls: int | None = None,
    ) -> Compared | Ranked:
        """Set rounds, judges or models side by side on the same tuning traces.

        Name each as "JUDGE", "JUDGE:ROUND" or a round's number. One alone goes beside its
        earlier version, or with `model`, beside its own prompt on that model. Three or more give
        one table, and so does `all`, for every judge of a failure mode.
        """
        limits = limits_of(max_cost, max_calls)
        project = self._open()
        only_with("--model", model, api_base=api_base, max_cost=max_cost, max_calls=max_calls)
        names = [str(name) for name in (judge, *others) if name is not None]
        not_with("--all", all, model=model)
        if all:
            return self._rank(project, _judges_of_mode(project, names))
        if names[2:] and names[0] in project.settings.judges and _are_rounds(project, names[1:]):
            names = [f"{names[0]}:{number}" for number in names[1:]]
        if model is None and len(names) > 2:
            return self._rank(project, names)
        if model is None:
            project = self._tune_recorded(project, names if len(names) == 2 else ())
            return Compared.of(_compare_named(project, names))
        if len(names) > 1:
            raise BadInput("--model compares one judge with itself on that model. Name only one.")
        judge = project.judge_name(next(iter(names), None))
        return Compared.of(self._run(flows.compare_model, judge, model, api_base, limits))

    def _rank(self, project: ProjectFolder, names: Sequence[str]) -> Ranked:
        project = self._tune_recorded(project, names)
        entrants, judge = {}, None
        for name in names:
            entrant = round_entrant(project, named_round(project, name, judge))
            entrants[entrant.name], judge = entrant, entrant.run.judge
        return Ranked.of(rank(project, list(entrants.values())))

    def _tune_recorded(self, project: ProjectFolder, names: Sequence[str]) -> ProjectFolder:
        """Their rounds make no call, so nobody need run them first. One may save a setting."""
        for name in names:
            if name in project.settings.judges and current_version(project, name).is_recorded:
                self._run(flows.tune, name, limits_of(None, None))
        return self._open()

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


def _are_rounds(project: ProjectFolder, names: Sequence[str]) -> bool:
    return all(name.isdecimal() and name not in project.settings.judges for name in names)


def _judges_of_mode(project: ProjectFolder, names: Sequence[str]) -> list[str]:
    if len(names) > 1:
        raise BadInput("--all compares every judge of one failure mode. Name only the mode.")
    mode = named_mode(project, next(iter(names), None))
    judges = [name for name, one in project.settings.judges.items() if one.mode == mode]
    if len(judges) < 2:
        raise BadInput(f"{mode} has {counted(len(judges), 'judge')}, and --all needs two or more.")
    return judges


def _compare_named(project: ProjectFolder, names: Sequence[str]) -> Comparison:
    first = named_round(project, next(iter(names), None))
    if len(names) < 2:
        return compare_rounds(project, round_before(project, first), first)
    return compare_rounds(project, first, named_round(project, names[1], first.judge))


def _version(run: ComparedRun) -> ComparedVersion:
    return ComparedVersion.of(run.agreement, **_own(run))


def _own(run: ComparedRun) -> dict[str, Any]:
    return {name: value for name, value in vars(run).items() if name != "agreement"}
