"""One reviewer's way through one queue: what was shown, skipped and answered."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Lock, RLock

from truerate.errors import BadInput
from truerate.labels.leases import leases_of
from truerate.labels.left_over_traces import left_over
from truerate.labels.offers import Offers
from truerate.labels.progress import LabelProgress, label_progress
from truerate.labels.queues import Queue, Queued, forgotten_traces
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

# The others show what people said, or hold traces because of their verdict.
BLIND_QUEUES = (Queue.AUDIT, Queue.NEW)
# Threads take turns to store a label or to pick a trace. That is quicker and fairer than polling
# the store's file lock, and a label that came during a pick would make it read all labels again.
_TURN = Lock()


class NotAnswerable(BadInput):
    """It speaks only of the reviewer's own questions and answers, so any reviewer may read it."""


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
    def forgotten(self) -> bool:
        return self.trace_id in forgotten_traces(self._project)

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

    With no mode, one reading of a trace labels it for every failure mode. An `invited` reviewer
    is one who can reach nothing but this session.
    """

    def __init__(
        self,
        project: ProjectFolder,
        mode: str | None,
        queue: Queue,
        reviewer: str,
        *,
        invited: bool = False,
    ) -> None:
        if invited and queue not in BLIND_QUEUES:
            raise NotAnswerable("Only the project's owner can open that queue.")
        self.mode, self.queue, self.reviewer, self.invited = mode, queue, reviewer, invited
        # The modes whose labels go to tuning, and never to a test.
        self.for_tuning: Collection[str] = ()
        self.skipped: set[str] = set()
        self._opened, self._lock = project, RLock()
        # Only ever added to, so that a place always names the same trace.
        self._asked: list[_Asked] = []
        self._shown: dict[str, Question] = {}
        self._answered: list[int] = []
        # The places that were answered or skipped, in the order in which the reviewer left them.
        self._trail: list[int] = []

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
    def traces_answered(self) -> int:
        return len({asked.queued.trace_id for asked in self._asked if asked.answers})

    @property
    def can_undo(self) -> bool:
        return bool(self._answered)

    def next(self) -> Question | None:
        """The queue's first trace that was not skipped, and that nobody else is reading.

        It is this reviewer's until they move on or the lease runs out.
        """
        offers = self._offers()
        with self._lock, _TURN, leases_of(offers.project) as leases:
            taken = leases.of_others(self.reviewer, offers.modes)
            offer = offers.first(self.skipped | taken, leases.of(self.reviewer))
            if offer is None:
                leases.release(self.reviewer)
                return None
            leases.take(self.reviewer, offer.queued.trace_id, offer.modes)
            if (asked := _Asked(offer.queued, offer.modes)) not in self._asked:
                self._asked.append(asked)
            place = self._asked.index(asked)
            if place in self._trail:
                self._trail.remove(place)
            return self._question(place, offers.project)

    def before(self, question: Question | None) -> int | None:
        """The place to go back to, from a question or from the queue's end."""
        with self._lock:
            earlier = self._trail
            if question and question.place in earlier:
                earlier = earlier[: earlier.index(question.place)]
            return earlier[-1] if earlier else None

    def back_to(self, place: int) -> Question:
        """An earlier question. A new answer to it replaces the old one."""
        with self._lock:
            question = self._question(place, self._project)
            if not question.given:
                self._hold(question)
            return question

    def shown(self, key: str) -> Question:
        if key not in self._shown:
            raise NotAnswerable(
                "Labelling was restarted after this trace was shown, so nothing was saved. "
                "Open the queue again."
            )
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
            raise NotAnswerable(f"This trace was not shown for {min(unasked)!r}.")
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

    def amend(
        self,
        question: Question,
        *,
        fail: Collection[str] | None = None,
        why: str | None = None,
        close_call: bool = False,
    ) -> None:
        """Changes an earlier answer. With no `fail`, it still passes and fails the same modes."""
        if not (given := self._question(question.place, self._project).given):
            raise NotAnswerable("This trace has no answer to keep, since that was undone.")
        if fail is None:
            fail = [one.mode for one in given if one.label == PassFail.FAIL]
        if not fail and all(one.implied for one in given):
            self.good_overall(question, why=why, close_call=close_call)
        else:
            self.answer(question, fail=fail, why=why, close_call=close_call)

    def skip(self, question: Question) -> None:
        """It stays in the queue for every other reviewer."""
        with self._lock:
            self.skipped.add(question.trace_id)
            self._leave(question)

    def unskip(self) -> None:
        with self._lock:
            self.skipped.clear()

    def undo(self) -> Question:
        """Withdraws the last answer, and gives its question again."""
        with self._lock:
            if not self._answered:
                raise NotAnswerable("There is no label to undo in this queue.")
            project, place = self._project, self._answered[-1]
            # First, or another reviewer could be given the trace as it returns to the queue.
            self._hold(self._question(place, project))
            answers = self._asked[place].answers
            withdraw_labels(project, (label.label_id for label in answers[-1]))
            answers.pop()
            return self._question(self._answered.pop(), project)

    def leave(self) -> None:
        """Lets another reviewer have the trace that this one was reading."""
        with self._lock, leases_of(self._project) as leases:
            if any(one.queued.trace_id == leases.of(self.reviewer) for one in self._asked):
                leases.release(self.reviewer)

    def progress(self) -> dict[str, LabelProgress]:
        return {mode: label_progress(self._project, mode) for mode in self.modes}

    def to_go(self) -> int:
        """How many traces the queue still holds, without the skipped ones."""
        return len(self._offers().trace_ids() - self.skipped)

    def still_skipped(self) -> int:
        """How many of the skipped traces nobody has labelled since."""
        return len(self._offers().trace_ids() & self.skipped) if self.skipped else 0

    def has_left_over(self) -> bool:
        """Whether unlabelled traces are kept out of the queue because they would bias a test."""
        return self.queue == Queue.NEW and any(left_over(self._project, m) for m in self.modes)

    @property
    def _project(self) -> ProjectFolder:
        """A session can last for hours, and a definition can be edited meanwhile."""
        return self._opened.reloaded()

    def _offers(self) -> Offers:
        return Offers(self._project, self.modes, self.queue, self.reviewer, self.invited)

    def _question(self, place: int, project: ProjectFolder) -> Question:
        if not 0 <= place < self.asked:
            raise NotAnswerable("This queue has not shown that trace.")
        asked = self._asked[place]
        trace_id, given = asked.queued.trace_id, asked.answers[-1] if asked.answers else []
        definitions = {mode: project.definition(mode) for mode in asked.modes}
        key = digest(place, trace_id, definitions, self.reviewer)
        self._shown[key] = Question(place, key, trace_id, definitions, given, project, asked.queued)
        return self._shown[key]

    def _hold(self, question: Question) -> None:
        with leases_of(question._project) as leases:
            leases.take(self.reviewer, question.trace_id, question.modes)

    def _leave(self, question: Question) -> None:
        if question.place not in self._trail:
            self._trail.append(question.place)

    def _record(self, question: Question, labels: Sequence[NewLabel]) -> None:
        """The same answer twice, as from a double click, counts once."""
        with self._lock:
            now = self._question(question.place, self._project)
            if now.key != question.key:
                raise NotAnswerable(
                    "The definition changed after this trace was shown, so nothing was saved. "
                    "Read it again."
                )
            if now.forgotten:
                raise NotAnswerable("This trace was forgotten meanwhile, so nothing was saved.")
            marks = {"resolves": False} if self._comes_too_late(now) else {}
            labels = [
                one.model_copy(update=marks | {"for_tuning": one.mode in self.for_tuning})
                for one in labels
            ]
            if _said(labels, now.modes) != _said(now.given, now.modes):
                with _TURN:
                    stored = record_labels(now._project, labels, invited=self.invited)
                self._asked[now.place].answers.append(stored)
                self._answered.append(now.place)
            self.skipped.discard(now.trace_id)
            self._leave(now)

    def _comes_too_late(self, question: Question) -> bool:
        """Someone else settled the trace meanwhile. This answer is then a vote beside theirs."""
        if self.queue not in (Queue.RECHECK, Queue.CONFLICTS):
            return False
        if question.given:
            return not any(one.resolves for one in question.given)
        return question.trace_id not in self._offers().trace_ids()


def _said(labels: Sequence[NewLabel], modes: Collection[str]) -> set[tuple[object, ...]]:
    return {
        (one.mode, one.label, one.reason, one.close_call, one.implied, one.for_tuning)
        for one in labels
        if one.mode in modes
    }
