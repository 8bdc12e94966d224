"""Attempts through LiteLLM, which runs only in worker processes of truerate's own.

Its settings are global. In the caller's process, ours would change the caller's use of it, and the
caller's callbacks, cache and debug log would be handed trace text. Retries, limits and the reply
cache stay in the calling process.
"""

import asyncio
import itertools
import os
import sys
import time
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from functools import cache
from pickle import loads

from truerate.models.calls import Endpoint, Fault, FaultKind, Outcome, Request
from truerate.models.litellm_worker import SIZE_BYTES, packed

# A worker takes seconds to start and 250 MB to hold, so it needs this much work to be worth it.
CALLS_PER_WORKER = 3000
IN_FLIGHT_PER_WORKER = 64
BUSY_SHARE = 0.6
WINDOW = 0.5


class ByLiteLLM:
    """Adds workers to a large run while the first one's core is busy."""

    def __init__(self, endpoint: Endpoint, calls: int) -> None:
        self.endpoint, self._calls_left = endpoint, calls
        # Keys may have been set since the first worker started.
        self._environment = dict(os.environ)
        self._added: list[Worker] = []
        self._window = (0.0, 0.0)

    async def send(self, request: Request) -> Outcome:
        self._calls_left -= 1
        first = _first_worker(asyncio.get_running_loop())
        self._grow_if_busy(first)
        ready = [first, *(worker for worker in self._added if worker.is_ready)]
        worker = min(ready, key=lambda worker: len(worker.in_flight))
        return await worker.send(self.endpoint, request, self._environment)

    async def aclose(self) -> None:
        for worker in self._added:
            worker.life.cancel()
        await asyncio.gather(*(worker.life for worker in self._added), return_exceptions=True)

    def _grow_if_busy(self, first: "Worker") -> None:
        since, cpu_then = self._window
        if (now := time.monotonic()) - since < WINDOW:
            return
        self._window, workers = (now, first.cpu_seconds), [first, *self._added]
        if (
            (first.cpu_seconds - cpu_then) / (now - since) > BUSY_SHARE
            and len(workers) < _cores()
            and self._calls_left > CALLS_PER_WORKER * len(workers)
            and sum(len(one.in_flight) for one in workers) > IN_FLIGHT_PER_WORKER * len(workers)
            and all(worker.is_ready for worker in workers)
        ):
            self._added.append(Worker())


class Worker:
    """One process. If it has ended, the next attempt starts another."""

    def __init__(self) -> None:
        self.in_flight: dict[int, asyncio.Future[Outcome]] = {}
        self._numbers = itertools.count()
        self._start()

    def _start(self) -> None:
        self.cpu_seconds = 0.0
        self._pipe: asyncio.StreamWriter | None = None
        self._environment: dict[str, str] | None = None
        self._started = asyncio.Event()
        self.life = asyncio.create_task(self._live())

    @property
    def is_ready(self) -> bool:
        return self._pipe is not None

    async def send(
        self, endpoint: Endpoint, request: Request, environment: dict[str, str]
    ) -> Outcome:
        if self._started.is_set() and not self.is_ready:
            self._start()
        await self._started.wait()
        if not (pipe := self._pipe):
            return _NOT_STARTED
        if environment is not self._environment:
            self._environment = environment
            pipe.write(packed(environment))
        number = next(self._numbers)
        self.in_flight[number] = asyncio.get_running_loop().create_future()
        pipe.write(packed((number, endpoint, request)))
        try:
            return await self.in_flight[number]
        except asyncio.CancelledError:
            pipe.write(packed(number))
            raise
        finally:
            del self.in_flight[number]

    async def _live(self) -> None:
        process = None
        try:
            # It imports from where this process does. In its own session it misses Ctrl-C, and
            # it ends when its pipe closes, however this process ends.
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "truerate.models.litellm_worker"),
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))},
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                start_new_session=True,
            )
            assert process.stdout
            await process.stdout.readexactly(1)
            self._pipe = process.stdin
            self._started.set()
            while True:
                size = int.from_bytes(await process.stdout.readexactly(SIZE_BYTES))
                number, outcome, self.cpu_seconds = loads(await process.stdout.readexactly(size))
                if (waiting := self.in_flight.get(number)) and not waiting.done():
                    waiting.set_result(outcome)
        except (OSError, EOFError):
            pass
        finally:
            self._pipe = None
            self._started.set()
            for waiting in self.in_flight.values():
                if not waiting.done():
                    waiting.set_result(Fault(FaultKind.TEMPORARY, "a worker process ended"))
            if process:
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()


_NOT_STARTED = Fault(
    FaultKind.FATAL,
    "the process that runs LiteLLM did not start. Check that `import litellm` works in this Python",
)


@cache
def _first_worker(_: asyncio.AbstractEventLoop) -> Worker:
    """All runs share it, so that a program waits for LiteLLM's import once."""
    return Worker()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
