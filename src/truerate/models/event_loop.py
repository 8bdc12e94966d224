"""Where attempts run: on one event loop for the whole process."""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from functools import cache
from typing import Any, TypeVar

from truerate.models.calls import Endpoint, Outcome, Request

T = TypeVar("T")
_starting = threading.Lock()


def in_background(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Runs `work` on the loop, from any thread, whether or not that has a loop of its own."""
    return asyncio.run_coroutine_threadsafe(work, _loop())


def soon(step: Callable[[T], None], argument: T) -> None:
    _loop().call_soon_threadsafe(step, argument)


def _loop() -> asyncio.AbstractEventLoop:
    with _starting:
        return _start_loop()


@cache
def _start_loop() -> asyncio.AbstractEventLoop:
    # One that lasts, because LiteLLM keeps connections and queues tied to the loop it first saw.
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="truerate-calls", daemon=True).start()
    return loop


# A forked process inherits the loop, but not the thread that runs it.
os.register_at_fork(after_in_child=_start_loop.cache_clear)


class Local:
    """Attempts made by this process."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        if endpoint.command:
            from truerate.models.by_command import send
        else:
            from truerate.models.by_litellm import send
        self._send = send

    async def send(self, request: Request) -> Outcome:
        return await self._send(self.endpoint, request)

    async def close(self) -> None:
        pass
