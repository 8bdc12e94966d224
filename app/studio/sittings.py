"""A reviewer's way through one queue: what was shown, skipped and labelled, for back and undo."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from truerate.labels import (
    Label,
    NewLabel,
    Queue,
    Queued,
    good_overall,
    load_members,
    queued_traces,
    record_labels,
    withdraw_labels,
)
from truerate.project_folder import ProjectFolder
from truerate.values import PassFail, digest


class Tab(StrEnum):
    NEW = "new"
    RECHECK = "recheck"
    CONFLICTS = "conflicts"
    AUDIT = "audit"
    RESERVE = "reserve"

    @property
    def queue(self) -> Queue:
        # The reserve fills from the same random queue. The library decides where a label goes.
        return Queue.NEW if self == Tab.RESERVE else Queue(self.value)


@dataclass
class Step:
    """One trace, and the failure modes that it was shown for."""

    queued: Queued
    modes: tuple[str, ...]
    # Each answer in turn. The last one stands.
    answers: list[list[Label]] = field(default_factory=list)

    @property
    def labels(self) -> list[Label]:
        return self.answers[-1] if self.answers else []

    def question(self, project: ProjectFolder) -> str:
        """Names what the page asks, so that an answer cannot land on another trace or wording."""
        return digest(self.queued.trace_id, [project.definition(mode) for mode in self.modes])

    def answered(
        self,
        project: ProjectFolder,
        reviewer: str,
        failing: Collection[str],
        reason: str,
        close_call: bool,
        *,
        overall: bool,
    ) -> list[NewLabel]:
        """Fail for the modes in `failing`, which the reason is about, and pass for the others."""
        if overall:
            said = {"reason": reason or None, "close_call": close_call}
            implied = good_overall(
                project, self.queued.trace_id, reviewer, self.queued.picked, self.modes
            )
            return [new.model_copy(update=said) for new in implied if new.mode in self.modes]
        return [
            self.queued.labelled(
                mode,
                PassFail.FAIL if mode in failing else PassFail.PASS,
                reviewer,
                *((reason, close_call) if mode in failing or not failing else ()),
            )
            for mode in self.modes
        ]


@dataclass
class Sitting:
    tab: Tab
    # Steps are only ever added, so a form in an old browser tab still names its own trace.
    steps: list[Step] = field(default_factory=list)
    skipped: set[str] = field(default_factory=set)
    for_tuning: bool = False
    _answered: list[int] = field(default_factory=list)

    @property
    def can_undo(self) -> bool:
        return bool(self._answered)

    def next_step(self, project: ProjectFolder, modes: Sequence[str]) -> int | None:
        """The place of the queue's first trace, asked about those of `modes` that lack a label."""
        members = {mode: load_members(project, mode) for mode in modes}
        for mode in sorted(modes, key=lambda name: len(members[name].all)):
            for queued in queued_traces(project, mode, self.tab.queue, 1, self.skipped):
                known = {name: members[name].by_id.get(queued.trace_id) for name in modes}
                asked = tuple(
                    name
                    for name, member in known.items()
                    if name == mode
                    or not (member and (member.label or member.conflict or member.recheck))
                )
                return self._place_of(Step(queued, asked))
        return None

    def record(self, project: ProjectFolder, place: int, labels: Sequence[NewLabel]) -> None:
        """On disk when it returns. The same answer twice, as from a double click, counts once."""
        step = self.steps[place]
        if _said(labels) != _said(step.labels):
            step.answers.append(record_labels(project, labels))
            self._answered.append(place)

    def undo(self, project: ProjectFolder) -> int:
        """Withdraws the last answer, and gives its place."""
        step = self.steps[self._answered[-1]]
        withdraw_labels(project, (label.label_id for label in step.labels))
        step.answers.pop()
        return self._answered.pop()

    def _place_of(self, new: Step) -> int:
        if new not in self.steps:
            self.steps.append(new)
        return self.steps.index(new)


def _said(labels: Sequence[NewLabel]) -> Mapping[str, tuple[object, ...]]:
    return {
        one.mode: (one.label, one.reviewer, one.reason, one.close_call, one.implied, one.for_tuning)
        for one in labels
    }
