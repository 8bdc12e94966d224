"""The one retry loop, and the check that tells a trace's fault from the endpoint's."""

import asyncio
import math
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from truerate.errors import BadInput, Incomplete, LimitReached, TruerateError
from truerate.models.calls import CallOptions, Fault, FaultKind, Outcome, Reply, Request, Sender
from truerate.models.catalogue import Price
from truerate.models.limits import Budget, Gate, backoff

ATTEMPTS = 4
SLOWDOWNS = 8
LONGEST_WAIT = 300
CARRY_ON = "Replies so far are kept: run it again to carry on."
_WORTH_RETRYING = (FaultKind.TEMPORARY, FaultKind.RATE_LIMIT)
_EMPTY = Fault(FaultKind.TEMPORARY, "its replies are empty")


class Run(Protocol):
    """What a caller needs of the run that it serves."""

    def known_request(self) -> Request:
        """One that has been answered before, or else one about a harmless trace."""

    def paid_for(self, reply: Reply) -> None:
        """A reply that is no trace's answer, such as that request's."""

    def troubled(self, fault: Fault) -> None:
        """An attempt has failed, and will be made again."""


class Caller:
    """Makes one run's calls. Once `stopped` is set, those in flight finish and no more start."""

    def __init__(
        self, sender: Sender, model: str, options: CallOptions, price: Price | None
    ) -> None:
        self.sender, self.model = sender, model
        self._gate = Gate(options.concurrency)
        self._budget = Budget(options.max_calls, options.max_cost, price)
        self._stopping, self._checking = asyncio.Event(), asyncio.Lock()
        # When the latest call that got a reply was sent.
        self._worked_at = -math.inf
        self.stopped: TruerateError | None = None

    async def call(
        self, request: Request, traces: int = 1, run: Run | None = None
    ) -> Outcome | None:
        """A reply, or the fault that outlasted the retries, or None if the run has stopped.

        With `run`, a fault or an empty reply comes back only if it is the request's own. Any other
        stops the run.
        """
        failures: list[Fault] = []
        while not self.stopped:
            # The place is kept through a backoff and a check, so an endpoint in trouble gets
            # fewer calls.
            async with self._gate.place():
                outcome = await self._persist(request, traces, failures, run, self._gate.has_room)
                if run and isinstance(outcome, Fault) and not outcome.may_fit_in_parts(traces):
                    return await self._if_its_own(outcome, run)
                if run and isinstance(outcome, Reply) and outcome.is_empty:
                    return await self._if_its_own_reply(outcome, run)
                if outcome:
                    return outcome
        return None

    def stop(self, error: TruerateError) -> None:
        self.stopped = self.stopped or error
        self._stopping.set()

    def error_for(self, fault: Fault) -> TruerateError:
        excerpt = " ".join(fault.detail.split())[:500] or None
        if fault.kind not in _WORTH_RETRYING:
            message = f"Cannot use {self.model}: {fault.cause}, then run it again."
            return BadInput(message, excerpt=excerpt)
        message = f"{self.model} is not answering: {fault.cause}. {CARRY_ON}"
        return Incomplete(message, excerpt=excerpt)

    async def _persist(
        self,
        request: Request,
        traces: int,
        failures: list[Fault],
        run: Run | None,
        may_go_on: Callable[[], bool],
    ) -> Outcome | None:
        while not self.stopped and may_go_on():
            if self._gate.pause > 0:
                await self._sleep(self._gate.pause)
                continue
            outcome = await self._attempt(request, traces)
            if isinstance(outcome, Reply):
                return outcome
            if outcome is None or self.stopped:
                break
            if outcome.kind is FaultKind.TEMPORARY:
                failures.append(outcome)
            if outcome.kind not in _WORTH_RETRYING or len(failures) >= ATTEMPTS:
                return outcome
            if run:
                run.troubled(outcome)
            if outcome.kind is FaultKind.TEMPORARY:
                wait = outcome.retry_after
                await self._sleep(backoff(len(failures)) if wait is None else wait)
        return None

    async def _if_its_own(self, fault: Fault, run: Run) -> Fault | None:
        """A fault is a request's own only if a call that is sent after it gets a reply."""
        if fault.kind is FaultKind.OVER_ALLOWANCE:
            # A smaller call would work, and yet the model could judge this trace.
            self.stop(self.error_for(fault))
            return None
        failed_at = time.monotonic()
        async with self._checking:
            if self._worked_at < failed_at:
                # An endpoint that has not answered in this run has had its retries already.
                failures = [fault] * (ATTEMPTS - 1) if self._worked_at == -math.inf else []
                check = await self._check(failures, run)
                if check and self._worked_at < failed_at:
                    self.stop(self.error_for(check))
        if self._worked_at < failed_at:
            return None
        if fault.kind is FaultKind.REJECTED:
            return replace(fault, cause="the request was rejected, though others are answered")
        return fault

    async def _if_its_own_reply(self, empty: Reply, run: Run) -> Reply | None:
        if await self._if_its_own(_EMPTY, run):
            return empty
        run.paid_for(empty)
        return None

    async def _check(self, failures: list[Fault], run: Run) -> Fault | None:
        """Why a request that should work does not."""
        # Some models give an empty reply now and then.
        for _ in range(ATTEMPTS):
            request = _never_sent(run.known_request())
            outcome = await self._persist(request, 1, failures, run, lambda: True)
            if not isinstance(outcome, Reply):
                return outcome
            run.paid_for(outcome)
            if not outcome.is_empty:
                return None
        return _EMPTY

    async def _attempt(self, request: Request, traces: int) -> Outcome | None:
        held = self._budget.likely_cost(request, traces)
        if limit := await self._budget.hold(held):
            self.stop(LimitReached(f"Stopped at {limit}. {CARRY_ON}"))
            return None
        if self.stopped:
            self._budget.settle(held, 0)
            return None
        sent_at = time.monotonic()
        outcome = await self.sender.send(request)
        if isinstance(outcome, Reply):
            self._budget.settle(held, outcome.cost)
            self._gate.answered()
            if not outcome.is_empty:
                self._worked_at = max(self._worked_at, sent_at)
            return outcome
        self._budget.settle(held, None if outcome.is_charged else 0)
        if outcome.kind is FaultKind.RATE_LIMIT:
            self._gate.rate_limited(sent_at, outcome.retry_after)
        if (wait := outcome.retry_after or 0) > LONGEST_WAIT:
            message = f"{self.model} asks for a wait of {wait / 60:,.0f} minutes: {outcome.cause}."
            self.stop(Incomplete(f"{message} {CARRY_ON}"))
        elif outcome.kind is FaultKind.FATAL or self._gate.slowdowns_in_a_row >= SLOWDOWNS:
            self.stop(self.error_for(outcome))
        return outcome

    async def _sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), seconds)


def _never_sent(request: Request) -> Request:
    """A gateway answers a repeat from its cache, even when the account behind it is spent.

    Trailing blanks make the request new, and change the meaning of neither a prompt nor JSON.
    """
    return replace(request, rest=request.rest + "".join(secrets.choice(" \t") for _ in range(24)))
