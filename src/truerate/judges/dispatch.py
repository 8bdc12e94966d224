"""The live calls of one run: each reply is on disk before anything else hears of it."""

import asyncio
from collections.abc import Coroutine, Sequence
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

from truerate.errors import Refused, TruerateError
from truerate.judges.questions import Questioner
from truerate.models import (
    FIRST_CALLS,
    Answer,
    Cache,
    Caller,
    CallOptions,
    Fault,
    FaultKind,
    NoVerdict,
    Question,
    Reply,
    Request,
)
from truerate.steps import step

FAILED_RUNS = 3
# This many calls in a row that use up their retries mean that the endpoint is down.
OUTAGE = 8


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
        self.settled: SimpleQueue[Settled | Exception] = SimpleQueue()
        self.caller = caller
        self.last_fault: Fault | None = None
        self._questioner, self._options = questioner, options
        self._cache = Cache(options.cache_dir, options.budget_id)
        self._tasks: set[asyncio.Task[None]] = set()
        # A question that this endpoint has answered, in this run or before.
        self._known = known
        self._failures_in_a_row = 0
        self._last_chances: list[tuple[Question, Fault]] = []

    def start(self, questions: Sequence[Question]) -> None:
        self._spawn(self._ask(questions))

    async def give_up(self) -> list[Settled]:
        """Makes a no verdict of each third failure, unless the whole endpoint is at fault."""
        few = self._known and len(self._last_chances) < OUTAGE
        if not self._last_chances or not (few or await self._is_up()):
            return []
        given_up = []
        for question, fault in self._last_chances:
            answer = Answer(Reply(fault.detail or fault.cause, NoVerdict.PROVIDER_ERROR))
            self._cache.keep(answer, [question], sent=False)
            given_up.append(Settled([question], answer))
        return given_up

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.caller.sender.aclose()
        self._cache.close()

    @property
    def error(self) -> TruerateError | None:
        fault = self.last_fault
        if not self.caller.stopped and fault and not self._known:
            return self.caller.error_for(fault)
        return self.caller.stopped

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            self.settled.put(error)

    async def _ask(self, questions: Sequence[Question]) -> None:
        outcome = await self.caller.call(self._questioner.request(questions), len(questions))
        if isinstance(outcome, Fault):
            self._failed(questions, outcome)
        if not isinstance(outcome, Reply):
            self.settled.put(Settled(questions, None))
            return
        self._failures_in_a_row = 0
        answer = self._questioner.answer(outcome, questions)
        if is_another_model(outcome, self._options):
            self._cache.keep(answer, [])
            self.caller.stop(_model_changed(outcome, self._options))
            self.settled.put(Settled(questions, None))
        elif len(questions) > 1 and outcome.stop in (NoVerdict.TOO_LONG, NoVerdict.REFUSED):
            # One trace must not cost its neighbours their verdicts.
            self._cache.keep(answer, [])
            self.start(questions[: len(questions) // 2])
            self.start(questions[len(questions) // 2 :])
        else:
            self._cache.keep(answer, questions)
            self._known = self._known if outcome.stop else questions[0]
            self.settled.put(Settled(questions, answer))

    def _failed(self, questions: Sequence[Question], fault: Fault) -> None:
        self.last_fault = fault
        runs = max(self._cache.count_failure(question.key) for question in questions)
        if runs >= FAILED_RUNS and len(questions) == 1:
            self._last_chances.append((questions[0], fault))
        # Traces that failed before may be at fault themselves, so they are no sign of an outage.
        if runs == 1 or not self._known:
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= (OUTAGE if self._known else FIRST_CALLS):
                self.caller.stop(self.caller.error_for(fault))

    async def _is_up(self) -> bool:
        """Asks again what was once answered: nothing else tells a bad trace from an outage."""
        if self._known:
            request = self._questioner.request([self._known])
        elif self.last_fault and self.last_fault.kind is FaultKind.REJECTED:
            return False
        else:
            request = Request(self._questioner.prefix, "(no trace)")
        outcome = await self.caller.call(request)
        if isinstance(outcome, Reply):
            self._cache.keep(Answer(outcome), [])
        elif outcome:
            self.caller.stop(self.caller.error_for(outcome))
        return isinstance(outcome, Reply)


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
