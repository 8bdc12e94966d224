"""Giving labels: by hand, or from a queue."""

import getpass
from collections.abc import Collection, Iterable
from typing import Any, Self, overload

from truerate.app.api.argument_types import as_type, with_typed_arguments
from truerate.app.api.base import ProjectBase
from truerate.app.api.result import Result
from truerate.app.api.splits import LabelCounts, named_mode
from truerate.arguments import not_with, only_with
from truerate.errors import BadInput
from truerate.judges import ShownFields, fields_to_show
from truerate.labels import BLIND_QUEUES as BLIND_QUEUES
from truerate.labels import (
    LabellingSession,
    Picked,
    Question,
    Queue,
    Queued,
    known_spelling,
    load_members,
)
from truerate.labels import NotAnswerable as NotAnswerable
from truerate.labels import good_overall as implied_passes
from truerate.project_folder import ProjectFolder
from truerate.projects import record_and_settle, refresh_views, settle_labels
from truerate.reports import describe_labels, trace_lines, waiting_traces
from truerate.steps import Line, advise, indented, step
from truerate.values import PassFail
from truerate.watching import watcher
from truerate.wording import counted, listed


class Labelled(Result):
    # How many were stored.
    labels: int
    modes: dict[str, LabelCounts]


class Labelling(LabellingSession):
    """A queue to work through. Leaving a `with` block settles its labels.

    with project.label("tone") as session:
        while question := session.next():
            session.answer(question, fail=is_rude(question.trace))
    """

    @with_typed_arguments
    def answer(
        self,
        question: Question,
        *,
        fail: bool | Collection[str],
        why: str | None = None,
        close_call: bool = False,
    ) -> None:
        if not isinstance(fail, list | tuple | set | frozenset):
            fail = as_type(bool, "fail", fail)
        super().answer(question, fail=fail, why=why, close_call=close_call)

    def fields(self, question: Question) -> ShownFields:
        """The named fields to show beside the trace. The others can hold a recorded verdict."""
        return fields_to_show(self._project, *question.modes)

    def lines(self, question: Question) -> list[str]:
        """The trace as text."""
        return next(trace_lines(self._project, question.modes[0], [question.trace]))

    def waiting(self) -> dict[str, dict[Queue, int]]:
        """For each mode, how many traces wait for a re-check, in conflict or in an audit."""
        return {mode: waiting_traces(self._project, mode) for mode in self.modes}

    def waiting_in(self, queue: Queue) -> dict[str, int]:
        """The project's failure modes that have traces in that queue, and how many."""
        project = self._project
        counts = {mode: waiting_traces(project, mode)[queue] for mode in project.settings.modes}
        return {mode: count for mode, count in counts.items() if count}

    def settle(self, *, finished: bool = False) -> None:
        """Deal the new labels, and bring audits and the lock file up to date with them.

        Slices and differences take longer, so they wait for the end of the session or queue.
        """
        project = self._project
        for mode in project.settings.modes:
            settle_labels(project, mode)
        if finished or not self.to_go():
            refresh_views(project)

    def result(self) -> Labelled:
        return _labelled(self._project, self.modes, self.stored)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.leave()
        self.settle(finished=True)

    def __repr__(self) -> str:
        return (
            f"The {self.queue} queue of {listed(self.modes)}. Take a question with next(), and "
            "give its label with answer(question, fail=...)."
        )


class LabelMethods(ProjectBase):
    @overload
    def label(
        self,
        mode: str | None = None,
        *,
        queue: str | None = None,
        reviewer: str | None = None,
        for_tuning: bool = False,
        every_mode: bool = False,
    ) -> Labelling: ...
    @overload
    def label(self, mode: str | None = None, *, trace: str, **answer: Any) -> Labelled: ...
    @overload
    def label(
        self, mode: str | None, *, trace: str | None, **more: Any
    ) -> Labelled | Labelling: ...
    def label(  # type: ignore[misc]
        self,
        mode: str | None = None,
        *,
        queue: str | None = None,
        reviewer: str | None = None,
        for_tuning: bool = False,
        every_mode: bool = False,
        trace: str | None = None,
        pass_: bool = False,
        fail: bool = False,
        good_overall: bool = False,
        why: str | None = None,
        close_call: bool = False,
        resolve: bool = False,
    ) -> Labelled | Labelling:
        """Store the label of one `trace`, or else open a queue, with no verdict in sight.

        `queue` is new, recheck, conflicts, audit or suspects. With `every_mode`, one reading of a
        new trace labels it for all failure modes. `resolve` overrules other reviewers' labels.
        """
        only_with("--trace ID", trace, why=why, close_call=close_call, resolve=resolve)
        not_with("--trace", trace, queue=queue, every_mode=every_mode)
        not_with("--every-mode", every_mode, mode=mode, queue=queue)
        if pass_ + fail + good_overall != (trace is not None):
            raise BadInput("--trace ID goes with exactly one of --pass, --fail and --good-overall.")
        if queue not in (None, *Queue):
            raise BadInput(f"There is no queue named {queue!r}. There are: {', '.join(Queue)}")
        project = self._open()
        reviewer = known_spelling(project)(reviewer or getpass.getuser())
        modes = list(project.settings.modes)
        unnamed = every_mode or (good_overall and not mode and len(modes) != 1)
        unnamed |= queue == Queue.AUDIT and not mode and len(modes) > 1
        asked = [] if unnamed else [named_mode(project, mode)]
        if trace is None:
            session = Labelling(project, next(iter(asked), None), Queue(queue or "new"), reviewer)
            session.for_tuning = modes if for_tuning else ()
            return session
        by_hand = Queued(trace, Picked.BY_HAND)
        if good_overall:
            given = implied_passes(project, by_hand, reviewer, asked, why, close_call)
            if kept := [name for name in modes if name not in {new.mode for new in given}]:
                how = "To change one, name that failure mode."
                watcher().note(f"It keeps its labels for {listed(kept)}. {how}")
        else:
            said = PassFail.FAIL if fail else PassFail.PASS
            given = [by_hand.labelled(asked[0], said, reviewer, why, close_call)]
        details = {"resolves": resolve, "for_tuning": for_tuning}
        labels = [new.model_copy(update=details) for new in given]
        # A script may call this in a loop, so slices and differences wait for their next reading.
        stored = record_and_settle(project, labels, refresh=False)
        return _labelled(project, [new.mode for new in given], len(stored))


def _labelled(project: ProjectFolder, modes: Iterable[str], stored: int) -> Labelled:
    lines: list[Line] = [f"Stored {counted(stored, 'label')}."]
    counts = {}
    for mode in modes:
        members = load_members(project, mode)
        counts[mode] = LabelCounts.of(members)
        lines += [mode, *indented(describe_labels(members))]
        if counts[mode].conflicts:
            lines.append(
                advise("", step("label", mode=mode, queue="conflicts").to("resolve conflicts"))
            )
    return Labelled(labels=stored, modes=counts).described(lines)
