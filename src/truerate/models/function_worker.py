"""The process in which a judge's function runs. It answers one JSON line with another.

It is run by its path and imports nothing of truerate's, so the function finds its libraries as
any script would.
"""

import asyncio
import inspect
import json
import os
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any, TextIO

_SECONDS_TO_BE_BLOCKED = 0.5
_NAMES = {
    "verdict": ("verdict", "result", "label", "value"),
    "score": ("score", "value"),
    "critique": ("critique", "explanation", "reason", "reasoning", "rationale"),
}


class Message(dict[str, Any]):
    """A chat message that also gives its keys as attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self["content" if name == "text" else name]
        except KeyError:
            raise AttributeError(name) from None


@dataclass(frozen=True)
class Trace:
    input: str
    output: str
    messages: list[Message]
    context: list[str]
    fields: dict[str, Any]


def _said(returned: Any) -> dict[str, Any]:
    """From a value, a pair of a value and its explanation, or a result with named parts."""
    if isinstance(returned, tuple | list) and len(returned) == 2:
        return _said(returned[0]) | {"critique": returned[1]}
    if returned is None or isinstance(returned, str | int | float) or hasattr(returned, "dtype"):
        return {"verdict": returned, "score": returned}
    get = returned.get if isinstance(returned, Mapping) else lambda k: getattr(returned, k, None)
    return {
        part: next((value for value in map(get, names) if value is not None), None)
        for part, names in _NAMES.items()
    }


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _in_thread(work: Callable[..., Any], *arguments: Any) -> "asyncio.Future[Any]":
    """A thread for each call, since one that never returns would hold a pool's place for good."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work(*arguments))
        except BaseException as error:
            # asyncio cannot carry a StopIteration, and would stop for a SystemExit.
            future.set_exception(_Raised(error))

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(future)


class _Raised(Exception):
    pass


def _fault(error: BaseException) -> dict[str, str]:
    while isinstance(error, _Raised):
        error = error.args[0]
    where = traceback.extract_tb(error.__traceback__)[-1]
    detail = f"{type(error).__name__}: {error} ({where.filename}, line {where.lineno})"
    return {"raised": type(error).__name__, "detail": detail}


class _SharedLoop:
    """Async calls share a loop, as their clients expect. While one blocks it, each has its own."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._turning = threading.Event()
        self._turning.set()

    def turn_during(self, work: Coroutine[Any, Any, None]) -> None:
        """This loop gets the main thread, which some libraries need for signals."""
        asyncio.set_event_loop(self._loop)
        self._loop.run_until_complete(_in_thread(asyncio.run, work))

    async def run(self, awaitable: Awaitable[Any]) -> Any:
        if not self._turning.is_set():
            return await _in_thread(asyncio.run, _awaited(awaitable))
        running = asyncio.run_coroutine_threadsafe(_awaited(awaitable), self._loop)
        return await asyncio.wrap_future(running)

    def check(self) -> None:
        if self._turning.is_set():
            self._turning.clear()
            self._loop.call_soon_threadsafe(self._turning.set)
            self._turning.wait(_SECONDS_TO_BE_BLOCKED)


async def _awaited(awaitable: Awaitable[Any]) -> Any:
    try:
        return await awaitable
    except (Exception, SystemExit) as error:
        raise _Raised(error) from None


async def _call(
    function: Callable[[Trace], Any], given: dict[str, Any], shared: _SharedLoop
) -> dict[str, str]:
    given["messages"] = list(map(Message, given["messages"]))
    trace = Trace(**given)
    try:
        returned = await _in_thread(function, trace)
        if inspect.isawaitable(returned):
            returned = await shared.run(returned)
        return {"said": json.dumps(_said(returned), default=_plain)}
    except (Exception, SystemExit) as error:
        return _fault(error)


async def _serve(
    function: Callable[[Trace], Any], requests: TextIO, replies: TextIO, shared: _SharedLoop
) -> None:
    calls: dict[int, asyncio.Task[None]] = {}

    async def answer(number: int, given: dict[str, Any]) -> None:
        try:
            told = await _call(function, given, shared)
            print(json.dumps([number, told]), file=replies, flush=True)
        finally:
            del calls[number]

    while line := await _in_thread(requests.readline):
        number, given = json.loads(line)
        if given is not None:
            calls[number] = asyncio.create_task(answer(number, given))
        elif number in calls:
            calls[number].cancel()
            shared.check()
    os._exit(0)


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w")
    # What the function prints or reads must not mix with requests and replies.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    start = json.loads(requests.readline())
    sys.path[:1] = start["path"]
    for source in start["sources"]:
        # Python would trust it after an edit that kept the file's size and second.
        with suppress(OSError):
            Path(cache_from_source(source)).unlink()
    module, _, name = start["function"].partition(":")
    try:
        function: Any = reduce(getattr, name.split("."), import_module(module))
        inspect.signature(function).bind("trace")
    except (Exception, SystemExit) as error:
        print(json.dumps(_fault(error)), file=replies, flush=True)
        return
    print("{}", file=replies, flush=True)
    shared = _SharedLoop()
    shared.turn_during(_serve(function, requests, replies, shared))


if __name__ == "__main__":
    main()
