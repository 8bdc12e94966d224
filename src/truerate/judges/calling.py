"""Judging by calls: from the cache where it can, and from the endpoint where it must."""

import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from queue import Empty

from truerate.errors import Incomplete
from truerate.judges.call_plan import Plan, make_plan, price_for, usable_answer
from truerate.judges.dispatch import FAILED_RUNS, Dispatcher, Settled
from truerate.judges.own_files import files_digest
from truerate.judges.questions import Questioner
from truerate.judges.version import Traces, Verdict
from truerate.models import (
    CARRY_ON,
    Cache,
    Caller,
    CallOptions,
    Chunks,
    Endpoint,
    Question,
    in_background,
    soon,
)
from truerate.traces import Trace
from truerate.watching import watcher
from truerate.wording import counted, listed

GLANCE_SECONDS = 0.05
SILENCE_SECONDS = 20


def judge_by_calls(
    questioner: Questioner, endpoint: Endpoint, traces: Traces, options: CallOptions, title: str
) -> Generator[Verdict, None, None]:
    version = questioner.version
    if files_digest(version.files, options.cwd or Path.cwd()) != version.files_digest:
        version.refuse_edited(f"The text of {listed(version.files)}", options)
    with Cache(options.cache_dir) as cache, closing(_Run(questioner, cache, options)) as run:
        plan = make_plan(questioner, traces(), cache, options)
        if plan.calls:
            run.connect(endpoint, plan)
        progress = watcher()
        progress.begin(title, plan.traces)
        try:
            for verdict in run.verdicts(traces()):
                progress.advance(1)
                yield verdict
        finally:
            progress.end()


class _Run:
    """The calling thread's side of a run. It holds only the traces that are about to be asked."""

    def __init__(self, questioner: Questioner, cache: Cache, options: CallOptions) -> None:
        self._questioner, self._cache, self._options = questioner, cache, options
        self._dispatcher: Dispatcher | None = None
        # Key -> the traces that wait for it. Exact duplicates share one call.
        self._asking: dict[str, list[str]] = {}
        self._unanswered: dict[str, list[str]] = {}
        self._in_flight = 0
        self._told_of_trouble = False

    def connect(self, endpoint: Endpoint, plan: Plan) -> None:
        version, options = self._questioner.version, self._options
        price = price_for(version, options)
        watcher().note(plan.describe(version.name, price))
        cluster = options.cluster
        sender = Chunks(endpoint, cluster()) if cluster else endpoint.connect()
        caller = Caller(sender, version.name, options, price)
        self._dispatcher = Dispatcher(self._questioner, caller, options, plan.known)

    def close(self) -> None:
        # At exit the loop's thread has already stopped, and would never answer.
        if self._dispatcher and not sys.is_finalizing():
            closing_calls = in_background(self._dispatcher.close())
            try:
                closing_calls.result()
            finally:
                # A second Ctrl-C gives up on the calls in flight.
                closing_calls.cancel()

    def verdicts(self, traces: Iterable[Trace]) -> Iterator[Verdict]:
        size = self._questioner.version.batch
        failed_runs = self._cache.failed_runs()
        batch: list[Question] = []
        failed_before: list[Question] = []
        skipped = 0
        for trace in traces:
            question = self._questioner.question(trace)
            if waiting := self._asking.get(question.key) or self._unanswered.get(question.key):
                waiting.append(trace.id)
            elif answer := usable_answer(self._cache, question, self._options):
                yield self._questioner.verdict(trace.id, question, answer, cached=True)
            elif not self._dispatcher or self._dispatcher.caller.stopped:
                skipped += 1
            else:
                self._asking[question.key] = [trace.id]
                (failed_before if question.key in failed_runs else batch).append(question)
                if len(batch) == size:
                    yield from self._start(batch)
                    batch = []
        # Traces that failed before go last, so that they cannot hold up the rest. On its last
        # chance a trace goes alone, so that it cannot take its neighbours with it.
        alone = [q for q in failed_before if failed_runs[q.key] >= FAILED_RUNS - 1]
        batch += [q for q in failed_before if failed_runs[q.key] < FAILED_RUNS - 1]
        for start in range(0, len(batch), size):
            yield from self._start(batch[start : start + size])
        for question in alone:
            yield from self._start([question])
        yield from self._collect(leave=0)
        if left := skipped + sum(map(len, self._unanswered.values())):
            raise self._shortfall(left)

    def _start(self, questions: list[Question]) -> Iterator[Verdict]:
        assert self._dispatcher
        soon(self._dispatcher.start, questions)
        self._in_flight += len(questions)
        yield from self._collect(2 * self._options.concurrency * self._questioner.version.batch)

    def _collect(self, leave: int) -> Iterator[Verdict]:
        while self._dispatcher and self._in_flight > leave:
            settled = self._next_settled(self._dispatcher)
            self._in_flight -= len(settled.questions)
            yield from self._verdicts_of(settled)

    def _next_settled(self, dispatcher: Dispatcher) -> Settled:
        model, waited = dispatcher.caller.model, 0.0
        while True:
            try:
                news = dispatcher.settled.get(timeout=GLANCE_SECONDS)
            except Empty:
                # A watcher whose person has pressed Stop raises here.
                watcher().advance(0)
                waited += GLANCE_SECONDS
                if waited >= SILENCE_SECONDS and not self._told_of_trouble:
                    self._tell(
                        f"No reply from {model} for {SILENCE_SECONDS} s. A call times out after "
                        f"{self._options.timeout:g} s."
                    )
                continue
            if isinstance(news, Settled):
                return news
            if isinstance(news, Exception):
                raise news
            wait = f" in {news.retry_after:,.0f} s" if (news.retry_after or 0) >= 1 else ""
            self._tell(f"A call to {model} failed: {news.cause}. Trying again{wait}.")

    def _tell(self, trouble: str) -> None:
        self._told_of_trouble = True
        watcher().note(trouble)

    def _verdicts_of(self, settled: Settled) -> Iterator[Verdict]:
        for question in settled.questions:
            trace_ids = self._asking.pop(question.key)
            if settled.answer is None:
                self._unanswered[question.key] = trace_ids
                continue
            for index, trace_id in enumerate(trace_ids):
                yield self._questioner.verdict(trace_id, question, settled.answer, index > 0)

    def _shortfall(self, left: int) -> Exception:
        if self._dispatcher and (error := self._dispatcher.caller.stopped):
            return error
        fault = self._dispatcher and self._dispatcher.last_fault
        cause = fault.cause if fault else "the traces changed during the run"
        return Incomplete(
            f"No answer yet for {counted(left, 'trace')}: {cause}. {CARRY_ON} A trace that fails "
            f"in {FAILED_RUNS} runs gets no verdict.",
            excerpt=fault.detail[:500] or None if fault else None,
        )
