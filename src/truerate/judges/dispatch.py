"""The live calls of one run: each reply is on disk before anything else hears of it."""

import asyncio
from collections.abc import Coroutine, Sequence
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

from truerate.errors import Incomplete, Refused
from truerate.judges.questions import Questioner
from truerate.models import (
    Answer,
    Cache,
    Caller,
    CallOptions,
    Fault,
    NoVerdict,
    Question,
    Reply,
    Request,
)
from truerate.steps import step
from truerate.traces import Message, Trace

FAILED_RUNS = 3
# How long the calls in flight have to be saved, when a run is stopped.
GRACE_SECONDS = 3
_HARMLESS = Trace("", (Message("user", "Hello."), Message("assistant", "Hello.")))


@dataclass(frozen=True, slots=True)
class Settled:
    """Questions that this run is done with. With no answer, they are left for the next."""

    questions: Sequence[Question]
    answer: Answer | None


class Dispatcher:
    """Lives on the event loop, and reports to the calling thread through `settled`."""

    def __init__(
        self, questioner: Questioner, caller: Caller, options: CallOptions, known: Question | None
    ) -> None:
        self.settled: SimpleQueue[Settled | Fault | Exception] = SimpleQueue()
        self.caller = caller
        self.last_fault: Fault | None = None
        self._questioner, self._options = questioner, options
        self._cache = Cache(options.cache_dir, options.budget_id)
        self._tasks: set[asyncio.Task[None]] = set()
        # A question that this endpoint has answered, in this run or before.
        self._known = known
        self._causes_told: set[str] = set()

    def start(self, questions: Sequence[Question]) -> None:
        self._spawn(self._ask(questions))

    async def close(self) -> None:
        self.caller.stop(Incomplete("Stopped."))
        try:
            if self._tasks:
                await asyncio.wait(self._tasks, timeout=GRACE_SECONDS)
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            await self.caller.sender.aclose()
            self._cache.close()

    def known_request(self) -> Request:
        return self._questioner.request([self._known or self._questioner.question(_HARMLESS)])

    def paid_for(self, reply: Reply) -> None:
        self._cache.keep(Answer(reply), [])

    def troubled(self, fault: Fault) -> None:
        if fault.cause not in self._causes_told:
            self._causes_told.add(fault.cause)
            self.settled.put(fault)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            self.settled.put(error)

    async def _ask(self, questions: Sequence[Question]) -> None:
        request = self._questioner.request(questions)
        outcome = await self.caller.call(request, len(questions), self)
        if isinstance(outcome, Reply):
            self._answered(questions, outcome)
        elif outcome is None:
            self.settled.put(Settled(questions, None))
        elif outcome.may_fit_in_parts(len(questions)):
            self._halve(questions)
        else:
            self.settled.put(Settled(questions, self._failed(questions, outcome)))

    def _answered(self, questions: Sequence[Question], reply: Reply) -> None:
        answer = self._questioner.answer(reply, questions)
        if is_another_model(reply, self._options):
            self._cache.keep(answer, [])
            self.caller.stop(_model_changed(reply, self._options))
            self.settled.put(Settled(questions, None))
        elif len(questions) > 1 and reply.stop in (NoVerdict.TOO_LONG, NoVerdict.REFUSED):
            self._cache.keep(answer, [])
            self._halve(questions)
        else:
            self._cache.keep(answer, questions)
            self._known = self._known if reply.stop or reply.is_empty else questions[0]
            self.settled.put(Settled(questions, answer))

    def _halve(self, questions: Sequence[Question]) -> None:
        """One trace must not cost its neighbours their verdicts."""
        self.start(questions[: len(questions) // 2])
        self.start(questions[len(questions) // 2 :])

    def _failed(self, questions: Sequence[Question], fault: Fault) -> Answer | None:
        """The no verdict that these traces' own fault makes, if it makes one yet."""
        if fault.reason is None:
            self.last_fault = fault
            runs = max(self._cache.count_failure(question.key) for question in questions)
            if runs < FAILED_RUNS or len(questions) > 1:
                return None
        reason = fault.reason or NoVerdict.PROVIDER_ERROR
        answer = Answer(Reply(fault.detail or fault.cause, reason))
        self._cache.keep(answer, questions, sent=False)
        return answer


def is_another_model(reply: Reply, options: CallOptions) -> bool:
    return bool(options.expect_models and reply.model and reply.model not in options.expect_models)


def _model_changed(reply: Reply, options: CallOptions) -> Refused:
    return Refused(
        "model_changed",
        f"The provider now answers as {reply.model}, but the judge was measured on "
        f"{', '.join(sorted(options.expect_models))}, so its numbers do not carry over. Name that "
        "snapshot as the judge's model in truerate.toml, or set model_version to the new one.",
        step("tune", judge=options.judge),
    )
