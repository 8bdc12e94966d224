"""One reviewer's way through one queue: what was shown, skipped and answered."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from threading import RLock

from truerate.errors import BadInput
from truerate.labels.left_over_traces import left_over
from truerate.labels.members import load_members
from truerate.labels.progress import LabelProgress, label_progress
from truerate.labels.queues import Queue, Queued, queued_traces
from truerate.labels.recording import (
    good_overall,
    labels_that_count,
    record_labels,
    withdraw_labels,
)
from truerate.labels.tables import Label, NewLabel, Picked
from truerate.project_folder import ProjectFolder
from truerate.traces import Trace, load_trace
from truerate.values import PassFail, digest

_OUT_OF_DATE = (
    "The definition or the reviewer changed after this trace was shown, so nothing was saved. "
    "Read the trace again."
)


@dataclass(frozen=True)
class Question:
    """A trace as it was shown, with the definitions asked about. It never carries a verdict."""

    # Among the session's questions, from 0.
    place: int
    # Names it in a form, so that an answer cannot land on another trace or wording.
    key: str
    trace_id: str
    definitions: Mapping[str, str]
    # The reviewer's answer, if they have come back to it.
    given: Sequence[Label]
    _project: ProjectFolder = field(repr=False)
    _queued: Queued = field(repr=False)

    @property
    def modes(self) -> tuple[str, ...]:
        return tuple(self.definitions)

    @property
    def trace(self) -> Trace:
        return load_trace(self._project, self.trace_id)

    @property
    def conflicting(self) -> list[Label]:
        """What each reviewer said. Only the conflicts queue shows it."""
        if self._queued.picked != Picked.CONFLICT:
            return []
        return labels_that_count(self._project, self.modes[0], self.trace_id)


@dataclass
class _Asked:
    queued: Queued
    modes: tuple[str, ...]
    # Each answer in turn. The last one counts.
    answers: list[list[Label]] = field(default_factory=list)


class LabellingSession:
    """Each answer is on disk when its method returns. Several threads may share a session.

    With no mode, one reading of a trace labels it for every failure mode.
    """

    def __init__(
        self, project: ProjectFolder, mode: str | None, queue: Queue, reviewer: str
    ) -> None:
        self.mode, self.queue, self.reviewer = mode, queue, reviewer
        # The modes whose labels go to tuning, and never to a test.
        self.for_tuning: Collection[str] = ()
        self.skipped: set[str] = set()
        self._opened, self._lock = project, RLock()
        # Only ever added to, so that a place always names the same trace.
        self._asked: list[_Asked] = []
        self._shown: dict[str, Question] = {}
        self._answered: list[int] = []

    @property
    def modes(self) -> tuple[str, ...]:
        return (self.mode,) if self.mode else tuple(self._project.settings.modes)

    @property
    def asked(self) -> int:
        """How many questions there are to go back to."""
        return len(self._asked)

    @property
    def stored(self) -> int:
        """How many labels were given and not undone."""
        return sum(len(answer) for asked in self._asked for answer in asked.answers)

    @property
    def can_undo(self) -> bool:
        return bool(self._answered)

    def next(self) -> Question | None:
        """The queue's first trace that was not skipped, asked about the modes that lack a label."""
        project = self._project
        members = {mode: load_members(project, mode) for mode in self.modes}
        for mode in sorted(members, key=lambda name: len(members[name].all)):
            for queued in queued_traces(project, mode, self.queue, 1, self.skipped):
                known = {name: one.by_id.get(queued.trace_id) for name, one in members.items()}
                lacking = tuple(
                    name
                    for name, member in known.items()
                    if name == mode
                    or not (member and (member.label or member.conflict or member.recheck))
                )
                with self._lock:
                    if (asked := _Asked(queued, lacking)) not in self._asked:
                        self._asked.append(asked)
                    return self.back_to(self._asked.index(asked))
        return None

    def back_to(self, place: int) -> Question:
        """An earlier question. A new answer to it replaces the old one."""
        if not 0 <= place < self.asked:
            raise BadInput("This queue has not shown that trace.")
        project, asked = self._project, self._asked[place]
        trace_id, given = asked.queued.trace_id, asked.answers[-1] if asked.answers else []
        definitions = {mode: project.definition(mode) for mode in asked.modes}
        key = digest(place, trace_id, definitions, self.reviewer)
        self._shown[key] = Question(place, key, trace_id, definitions, given, project, asked.queued)
        return self._shown[key]

    def shown(self, key: str) -> Question:
        if key not in self._shown:
            raise BadInput(_OUT_OF_DATE)
        return self._shown[key]

    def answer(
        self,
        question: Question,
        *,
        fail: bool | Collection[str],
        why: str | None = None,
        close_call: bool = False,
    ) -> None:
        """`fail` is for every mode asked about, or names those that fail. The others pass."""
        failing = (question.modes if fail else ()) if isinstance(fail, bool) else fail
        if unasked := set(failing) - set(question.modes):
            raise BadInput(f"This trace was not shown for {min(unasked)!r}.")
        labels = [
            question._queued.labelled(
                mode,
                PassFail.FAIL if mode in failing else PassFail.PASS,
                self.reviewer,
                # Where something fails, the reason is about that.
                *((why, close_call) if mode in failing or not failing else ()),
            )
            for mode in question.modes
        ]
        self._record(question, labels)

    def good_overall(
        self, question: Question, *, why: str | None = None, close_call: bool = False
    ) -> None:
        """A pass for the modes asked about, and for each other that has no label yet."""
        labels = good_overall(
            self._project, question._queued, self.reviewer, question.modes, why, close_call
        )
        self._record(question, labels)

    def skip(self, question: Question) -> None:
        self.skipped.add(question.trace_id)

    def undo(self) -> Question:
        """Withdraws the last answer, and gives its question again."""
        with self._lock:
            if not self._answered:
                raise BadInput("There is no label to undo in this queue.")
            answers = self._asked[self._answered[-1]].answers
            withdraw_labels(self._project, (label.label_id for label in answers[-1]))
            answers.pop()
            return self.back_to(self._answered.pop())

    def progress(self) -> dict[str, LabelProgress]:
        return {mode: label_progress(self._project, mode) for mode in self.modes}

    def to_go(self) -> int:
        """How many traces the queue still holds, without the skipped ones."""
        left = (
            queued_traces(self._project, m, self.queue, 10**9, self.skipped) for m in self.modes
        )
        return len({queued.trace_id for queue in left for queued in queue})

    def has_left_over(self) -> bool:
        """Whether unlabelled traces are kept out of the queue because they would bias a test."""
        return self.queue == Queue.NEW and any(left_over(self._project, m) for m in self.modes)

    @property
    def _project(self) -> ProjectFolder:
        """A session can last for hours, and a definition can be edited meanwhile."""
        return self._opened.reloaded()

    def _record(self, question: Question, labels: Sequence[NewLabel]) -> None:
        """The same answer twice, as from a double click, counts once."""
        labels = [
            one.model_copy(update={"for_tuning": one.mode in self.for_tuning}) for one in labels
        ]
        with self._lock:
            now = self.back_to(question.place)
            if now.key != question.key:
                raise BadInput(_OUT_OF_DATE)
            if _said(labels, now.modes) != _said(now.given, now.modes):
                self._asked[now.place].answers.append(record_labels(now._project, labels))
                self._answered.append(now.place)


def _said(labels: Sequence[NewLabel], modes: Collection[str]) -> set[tuple[object, ...]]:
    return {
        (one.mode, one.label, one.reason, one.close_call, one.implied, one.for_tuning)
        for one in labels
        if one.mode in modes
    }
