"""The one retry loop."""

import asyncio
import time
from contextlib import suppress

from truerate.errors import BadInput, Incomplete, LimitReached, TruerateError
from truerate.models.calls import CallOptions, Fault, FaultKind, Outcome, Reply, Request, Sender
from truerate.models.catalogue import Price
from truerate.models.limits import Budget, Gate, backoff

ATTEMPTS = 4
SLOWDOWNS = 8
LONGEST_WAIT = 300
CARRY_ON = "Replies so far are kept: run it again to carry on."


class Caller:
    """Makes one run's calls. Once `stopped` is set, those in flight finish and no more start."""

    def __init__(
        self, sender: Sender, model: str, options: CallOptions, price: Price | None
    ) -> None:
        self.sender, self._model = sender, model
        self._gate = Gate(options.concurrency)
        self._budget = Budget(options.max_calls, options.max_cost, price)
        self._stopping = asyncio.Event()
        self.stopped: TruerateError | None = None

    async def call(self, request: Request, traces: int = 1) -> Outcome | None:
        """A reply, or the fault that outlasted the retries, or None if the run has stopped."""
        failures = 0
        while not self.stopped:
            async with self._gate.place():
                # The place is kept through a backoff, so an endpoint in trouble gets fewer calls.
                while not self.stopped and not self._gate.is_crowded:
                    if self._gate.pause > 0:
                        await self._sleep(self._gate.pause)
                        continue
                    outcome = await self._attempt(request, traces)
                    if isinstance(outcome, Reply):
                        return outcome
                    if outcome is None or outcome.kind is FaultKind.RATE_LIMIT or self.stopped:
                        continue
                    failures += 1
                    if outcome.kind is FaultKind.REJECTED or failures == ATTEMPTS:
                        return outcome
                    wait = outcome.retry_after
                    await self._sleep(backoff(failures) if wait is None else wait)
        return None

    def stop(self, error: TruerateError) -> None:
        self.stopped = self.stopped or error
        self._stopping.set()

    def error_for(self, fault: Fault) -> TruerateError:
        excerpt = " ".join(fault.detail.split())[:500] or None
        if fault.kind in (FaultKind.FATAL, FaultKind.REJECTED):
            message = f"Cannot use {self._model}: {fault.cause}, then run it again."
            return BadInput(message, excerpt=excerpt)
        message = f"{self._model} is not answering: {fault.cause}. {CARRY_ON}"
        return Incomplete(message, excerpt=excerpt)

    async def _attempt(self, request: Request, traces: int) -> Outcome | None:
        held = self._budget.likely_cost(request, traces)
        if limit := await self._budget.hold(held):
            self.stop(LimitReached(f"Stopped at {limit}. {CARRY_ON}"))
            return None
        sent_at = time.monotonic()
        outcome = await self.sender.send(request)
        if isinstance(outcome, Reply):
            self._budget.settle(held, outcome.cost)
            self._gate.answered()
            return outcome
        self._budget.settle(held, 0)
        if outcome.kind is FaultKind.RATE_LIMIT:
            self._gate.rate_limited(sent_at, outcome.retry_after)
        if (wait := outcome.retry_after or 0) > LONGEST_WAIT:
            message = f"{self._model} asks for a wait of {wait / 60:,.0f} minutes: {outcome.cause}."
            self.stop(Incomplete(f"{message} {CARRY_ON}"))
        elif outcome.kind is FaultKind.FATAL or self._gate.slowdowns_in_a_row >= SLOWDOWNS:
            self.stop(self.error_for(outcome))
        return outcome

    async def _sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), seconds)
