"""Dealing labels into splits, and starting a fresh test."""

from typing import TYPE_CHECKING, Any, Self

from pydantic import Field

from truerate.app.api.base import ProjectBase
from truerate.app.api.result import Result
from truerate.labels import ClassCounts, Members, Split, assign_splits, start_fresh_test
from truerate.reports import describe_labels
from truerate.steps import advise, indented, step

if TYPE_CHECKING:
    from truerate.project_folder import ProjectFolder


class SplitCounts(Result):
    fail: int
    # `pass` in JSON. Python keeps that word for itself.
    pass_: int = Field(serialization_alias="pass")


class LabelCounts(Result):
    """Where a failure mode's labels are."""

    examples: SplitCounts
    tuning: SplitCounts
    test: SplitCounts
    reserve: SplitCounts
    waiting: SplitCounts
    apart: int
    conflicts: int
    contested: int
    recheck: int

    @classmethod
    def of(cls, members: Members, **more: Any) -> Self:
        dealt = {one or "waiting": ClassCounts.of(members.dealt_to(one)) for one in (*Split, None)}
        return cls(
            **{str(name): SplitCounts(fail=n.failures, pass_=n.good) for name, n in dealt.items()},
            apart=sum(member.usable and not member.blind for member in members.all),
            conflicts=sum(member.tied for member in members.all),
            contested=sum(member.contested for member in members.all),
            recheck=sum(member.recheck for member in members.all),
            **more,
        )


class Splits(Result):
    modes: dict[str, LabelCounts]


class FreshTest(LabelCounts):
    mode: str
    test_set: int


def named_mode(project: "ProjectFolder", name: str | None) -> str:
    """A judge's name will do for its mode's."""
    if name is not None and name not in project.settings.modes and name in project.settings.judges:
        return project.judge(name).mode
    return project.mode_name(name)


class SplitMethods(ProjectBase):
    def split(self, mode: str | None = None) -> Splits:
        """Deal waiting labels into examples, tuning and test. Nothing already dealt moves."""
        project = self._open()
        modes = [named_mode(project, mode)] if mode else list(project.settings.modes)
        dealt = [assign_splits(project, name) for name in modes]
        return Splits(modes={one.mode: LabelCounts.of(one) for one in dealt}).described(
            line for one in dealt for line in (one.mode, *indented(describe_labels(one)))
        )

    def fresh(self, mode: str | None = None) -> FreshTest:
        """Make the reserve the next test set. The spent test joins tuning."""
        project = self._open()
        members = start_fresh_test(project, named_mode(project, mode))
        return FreshTest.of(members, mode=members.mode, test_set=members.test_set).described(
            [
                f"{members.mode} has a fresh, sealed test set.",
                *indented(describe_labels(members)),
                advise("Next: tune the judge, then run its final test.", step("status")),
            ]
        )
