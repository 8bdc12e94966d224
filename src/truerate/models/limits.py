"""How many calls may be in flight, and how much they may spend."""

import asyncio
import random
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from truerate.models.calls import Request
from truerate.models.catalogue import Price

# Until one call is answered, so that a bad key or parameter costs only this many.
FIRST_CALLS = 3
CHARACTERS_PER_TOKEN = 4
# A guess at one trace's critique, for the cost of a run that has not started.
REPLY_TOKENS = 150


def backoff(failures: int) -> float:
    return min(30.0, 0.25 * 2.0**failures) * random.uniform(0.75, 1.25)


class Gate:
    """Halves the calls in flight at a rate limit, and adds them back one at a time."""

    def __init__(self, concurrency: int) -> None:
        self._most = concurrency
        self._limit = float(min(concurrency, FIRST_CALLS))
        self._untried = True
        self._inside = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._slowed_at = self._paused_until = 0.0
        self.slowdowns_in_a_row = 0

    @asynccontextmanager
    async def place(self) -> AsyncIterator[None]:
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        self._admit()
        await turn
        try:
            yield
        finally:
            self._inside -= 1
            self._admit()

    @property
    def pause(self) -> float:
        return self._paused_until - time.monotonic()

    def has_room(self) -> bool:
        return self._inside <= int(self._limit)

    def answered(self) -> None:
        raised = self._most if self._untried else self._limit + 1 / self._limit
        self._limit, self._untried = min(self._most, raised), False
        self.slowdowns_in_a_row = 0
        self._admit()

    def rate_limited(self, sent_at: float, wait: float | None) -> None:
        now = time.monotonic()
        # Calls that were already out when we slowed down bring no news.
        if sent_at >= self._slowed_at:
            self._slowed_at = now
            self.slowdowns_in_a_row += 1
            self._limit, self._untried = max(1, min(self._limit, self._inside) / 2), False
            wait = backoff(self.slowdowns_in_a_row) if wait is None else wait
        self._paused_until = max(self._paused_until, now + (wait or 0))

    def _admit(self) -> None:
        while self._waiting and self._inside < int(self._limit):
            if not (turn := self._waiting.popleft()).cancelled():
                self._inside += 1
                turn.set_result(None)


class Budget:
    """Counts calls in flight at their likely cost, so that a limit holds at any concurrency."""

    def __init__(self, max_calls: int | None, max_cost: float | None, price: Price | None) -> None:
        self._max_calls, self._max_cost, self._price = max_calls, max_cost, price
        self._calls = self._in_flight = 0
        self._spent = self._held = self._dearest = 0.0
        self._settled = asyncio.Event()

    def likely_cost(self, request: Request, traces: int) -> float:
        if self._price is None:
            return 0.0
        sent = (len(request.prefix) + len(request.rest)) / CHARACTERS_PER_TOKEN
        return self._price.of(sent, REPLY_TOKENS * traces)

    async def hold(self, cost: float) -> str | None:
        """Makes room for one call, or names the limit that forbids it."""
        while self._max_cost is not None and self._with_one_more(cost) > self._max_cost:
            if not self._in_flight:
                return f"the cost limit of ${self._max_cost:g}"
            self._settled.clear()
            await self._settled.wait()
        if self._max_calls is not None and self._calls >= self._max_calls:
            return f"the limit of {self._max_calls:,} calls"
        self._calls += 1
        self._in_flight += 1
        self._held += cost
        return None

    def _with_one_more(self, cost: float) -> float:
        # Replies can run far longer than the guess, so the dearest so far sets a floor.
        return self._spent + max(self._held + cost, (self._in_flight + 1) * self._dearest)

    def settle(self, held: float, cost: float | None) -> None:
        self._in_flight -= 1
        self._held -= held
        self._spent += held if cost is None else cost
        self._dearest = max(self._dearest, cost or 0)
        self._settled.set()
