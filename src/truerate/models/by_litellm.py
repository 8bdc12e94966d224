"""Attempts through LiteLLM, which runs only in one child process of truerate's own.

Its settings are global. In the caller's process, ours would change the caller's use of it, and the
caller's callbacks, cache and debug log would be handed trace text. Retries, limits and the reply
cache stay in the calling process.
"""

import asyncio
import itertools
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from functools import cache
from pickle import loads

from truerate.models.calls import Endpoint, Fault, FaultKind, Outcome, Request
from truerate.models.litellm_worker import SIZE_BYTES, packed


class ByLiteLLM:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        # Keys may have been set since the worker started.
        self._environment = dict(os.environ)

    async def send(self, request: Request) -> Outcome:
        worker = _shared_worker(asyncio.get_running_loop())
        return await worker.send(self._endpoint, request, self._environment)

    async def aclose(self) -> None:
        pass


class Worker:
    """One process. If it has ended, the next attempt starts another."""

    def __init__(self) -> None:
        self._in_flight: dict[int, asyncio.Future[Outcome]] = {}
        self._numbers = itertools.count()
        self._start()

    def _start(self) -> None:
        self._pipe: asyncio.StreamWriter | None = None
        self._environment: dict[str, str] | None = None
        self._started = asyncio.Event()
        self.life = asyncio.create_task(self._live())

    async def send(
        self, endpoint: Endpoint, request: Request, environment: dict[str, str]
    ) -> Outcome:
        if self._started.is_set() and not self._pipe:
            self._start()
        await self._started.wait()
        if not (pipe := self._pipe):
            return _NOT_STARTED
        if environment is not self._environment:
            self._environment = environment
            pipe.write(packed(environment))
        number = next(self._numbers)
        self._in_flight[number] = asyncio.get_running_loop().create_future()
        pipe.write(packed((number, endpoint, request)))
        try:
            return await self._in_flight[number]
        except asyncio.CancelledError:
            pipe.write(packed(number))
            raise
        finally:
            del self._in_flight[number]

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
                number, outcome = loads(await process.stdout.readexactly(size))
                if (waiting := self._in_flight.get(number)) and not waiting.done():
                    waiting.set_result(outcome)
        except (OSError, EOFError):
            pass
        finally:
            self._pipe = None
            self._started.set()
            for waiting in self._in_flight.values():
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
def _shared_worker(_: asyncio.AbstractEventLoop) -> Worker:
    """All runs share it, so that a program waits for LiteLLM's import once."""
    return Worker()
