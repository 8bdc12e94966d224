"""Where attempts run: on one event loop for the whole process."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from functools import cache, partial
from typing import Any, TypeVar

from truerate.judging.calls import Endpoint, Outcome, Request, Send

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


def sender(endpoint: Endpoint) -> Send:
    if endpoint.command:
        from truerate.judging import by_command

        return partial(by_command.send, endpoint)
    from truerate.judging import by_litellm

    return partial(by_litellm.send, endpoint)


def send_chunk(endpoint: Endpoint, requests: list[Request]) -> list[Outcome]:
    """One attempt at each request, all at once. This is what a cluster's worker runs."""
    send = sender(endpoint)

    async def send_all() -> list[Outcome]:
        return await asyncio.gather(*map(send, requests))

    return in_background(send_all()).result()
