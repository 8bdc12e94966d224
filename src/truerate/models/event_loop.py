"""Where attempts run: on one event loop for the whole process."""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
_starting = threading.Lock()


def in_background(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Runs `work` on the loop, from any thread, whether or not that has a loop of its own."""
    return asyncio.run_coroutine_threadsafe(work, _loop())


def soon(step: Callable[[T], None], argument: T) -> None:
    _loop().call_soon_threadsafe(step, argument)


def _loop() -> asyncio.AbstractEventLoop:
    with _starting:
        # A forked process inherits the loop, but not the thread that runs it.
        return _start_loop(os.getpid())


@cache
def _start_loop(_process: int) -> asyncio.AbstractEventLoop:
    # One that lasts, because the pipes to LiteLLM's process are tied to it.
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="truerate-calls", daemon=True).start()
    return loop
