"""Attempts shared with other processes, once LiteLLM has used up this one's core.

Retries, limits and the cache stay in the first process. Run as a module, this is a worker.
"""

import asyncio
import itertools
import os
import pickle
import sys
import time
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from typing import Any

from truerate.models.calls import Endpoint, Fault, FaultKind, Outcome, Request
from truerate.models.event_loop import Local

# A worker takes seconds to start and 250 MB to hold, so it needs this much work to be worth it.
CALLS_PER_PROCESS = 3000
IN_FLIGHT_PER_PROCESS = 64
BUSY_SHARE = 0.6
WINDOW = 0.5


class Spread(Local):
    """Sends each attempt to the process with the fewest in flight, this one included."""

    def __init__(self, endpoint: Endpoint, calls: int, concurrency: int) -> None:
        super().__init__(endpoint)
        self._calls_left = calls
        self._most = min(_cores(), concurrency // IN_FLIGHT_PER_PROCESS)
        self._workers: list[Worker] = []
        self._in_flight = 0
        self._window = (0.0, 0.0)

    async def send(self, request: Request) -> Outcome:
        self._calls_left -= 1
        self._grow_if_busy()
        ready = (worker for worker in self._workers if worker.is_ready)
        worker = min(ready, key=lambda worker: len(worker.in_flight), default=None)
        if worker and len(worker.in_flight) <= self._in_flight:
            return await worker.send(request)
        self._in_flight += 1
        try:
            return await super().send(request)
        finally:
            self._in_flight -= 1

    def add_worker(self) -> "Worker":
        self._workers.append(Worker(self.endpoint))
        return self._workers[-1]

    async def close(self) -> None:
        for worker in self._workers:
            worker.life.cancel()
        await asyncio.gather(*(worker.life for worker in self._workers), return_exceptions=True)

    def _grow_if_busy(self) -> None:
        since, cpu_then = self._window
        if (now := time.monotonic()) - since < WINDOW:
            return
        self._window = (now, time.process_time())
        busy = (self._window[1] - cpu_then) / (now - since) > BUSY_SHARE
        processes = len(self._workers) + 1
        room = processes < self._most and self._calls_left > CALLS_PER_PROCESS * processes
        if busy and room and all(worker.is_ready for worker in self._workers):
            self.add_worker()


class Worker:
    def __init__(self, endpoint: Endpoint) -> None:
        self.in_flight: dict[int, asyncio.Future[Outcome]] = {}
        self._numbers = itertools.count()
        self._pipe: asyncio.StreamWriter | None = None
        self.started = asyncio.Event()
        self.life = asyncio.create_task(self._live(endpoint))

    @property
    def is_ready(self) -> bool:
        return self._pipe is not None

    async def send(self, request: Request) -> Outcome:
        assert self._pipe
        number = next(self._numbers)
        self.in_flight[number] = asyncio.get_running_loop().create_future()
        self._pipe.write(_packed((number, request)))
        try:
            return await self.in_flight[number]
        finally:
            del self.in_flight[number]

    async def _live(self, endpoint: Endpoint) -> None:
        # -P keeps the user's folder off the import path. In its own session it misses Ctrl-C,
        # and it ends when its pipe closes, however this process ends.
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", __name__),
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            start_new_session=True,
        )
        assert process.stdin and process.stdout
        try:
            process.stdin.write(_packed(endpoint))
            await _read(process.stdout)
            self._pipe = process.stdin
            self.started.set()
            while True:
                number, outcome = await _read(process.stdout)
                if (waiting := self.in_flight.get(number)) and not waiting.done():
                    waiting.set_result(outcome)
        finally:
            self._pipe = None
            for waiting in self.in_flight.values():
                if not waiting.done():
                    waiting.set_result(Fault(FaultKind.PASSING, "a worker process ended"))
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _packed(value: object) -> bytes:
    data = pickle.dumps(value)
    return len(data).to_bytes(8) + data


async def _read(pipe: asyncio.StreamReader) -> Any:
    return pickle.loads(await pipe.readexactly(int.from_bytes(await pipe.readexactly(8))))


async def _work() -> None:
    loop = asyncio.get_running_loop()
    # Anything that a library prints would corrupt the pipe, so it goes to stderr.
    out, _ = await loop.connect_write_pipe(asyncio.Protocol, os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    requests = asyncio.StreamReader()
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(requests), sys.stdin)
    local = Local(await _read(requests))
    out.write(_packed("ready"))

    async def answer(number: int, request: Request) -> None:
        out.write(_packed((number, await local.send(request))))

    async with asyncio.TaskGroup() as attempts:
        while True:
            attempts.create_task(answer(*await _read(requests)))


if __name__ == "__main__":
    asyncio.run(_work())
