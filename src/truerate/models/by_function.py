"""Attempts through a Python function, in a child process.

There it is imported as it is now, can be stopped, and changes nothing in the caller's program.
"""

import asyncio
import json
import os
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from itertools import count
from pathlib import Path

from truerate.models.by_command import end_with_children
from truerate.models.calls import (
    Endpoint,
    Fault,
    FaultKind,
    Outcome,
    Reply,
    Request,
    without_secrets,
)
from truerate.models.faults import timed_out

_WORKER = Path(__file__).with_name("function_worker.py")
_LONGEST_LINE = 1 << 28
_SECONDS_TO_IMPORT = 300
_DIED = Fault(FaultKind.TEMPORARY, "the function's process ended")


class ByFunction:
    """Of the endpoint, `model` is the function, and `command` any other Python to run it."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._process: Process | None = None
        self._listening: asyncio.Task[None] | None = None
        self._starting = asyncio.Lock()
        self._cannot_start: Fault | None = None
        self._numbers = count()
        self._waiting: dict[int, asyncio.Future[Outcome]] = {}

    async def send(self, request: Request) -> Outcome:
        async with self._starting:
            if not self._cannot_start and (self._listening is None or self._listening.done()):
                self._cannot_start = await self._start()
        if self._cannot_start:
            return self._cannot_start
        number = next(self._numbers)
        outcome: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self._waiting[number] = outcome
        self._write(f"[{number}, {request.text}]")
        try:
            return await asyncio.wait_for(outcome, self._endpoint.timeout)
        except TimeoutError:
            self._write(f"[{number}, null]")
            return timed_out(self._endpoint.timeout)
        finally:
            del self._waiting[number]

    async def aclose(self) -> None:
        if self._process:
            end_with_children(self._process)
            await self._process.wait()
            self._process = None

    async def _start(self) -> Fault | None:
        await self.aclose()
        endpoint = self._endpoint
        python = Path(endpoint.command or sys.executable).expanduser()
        try:
            self._process = process = await asyncio.create_subprocess_exec(
                *(python, _WORKER),
                stdin=PIPE,
                stdout=PIPE,
                cwd=endpoint.cwd,
                limit=_LONGEST_LINE,
                start_new_session=True,
            )
        except OSError as error:
            cause = f"{python} could not start ({error.strerror}). Check python in truerate.toml"
            return Fault(FaultKind.FATAL, cause)
        assert process.stdout
        ours = () if endpoint.command else map(os.path.abspath, filter(None, sys.path))
        path = [str(endpoint.cwd), *ours]
        self._write(json.dumps({"function": endpoint.model, "path": path, **endpoint.params}))
        ready = {"detail": "The import did not finish."}
        with suppress(TimeoutError, ValueError):
            ready = json.loads(
                await asyncio.wait_for(process.stdout.readline(), _SECONDS_TO_IMPORT)
            )
        if ready:
            why = f" ({ready['raised']})" if "raised" in ready else ""
            cause = f"it cannot be imported as a function of one trace{why}. Mend it"
            return Fault(FaultKind.FATAL, cause, without_secrets(ready["detail"]))
        self._listening = asyncio.create_task(self._listen(process.stdout))
        return None

    def _write(self, line: str) -> None:
        if self._process and self._process.stdin and not self._process.stdin.is_closing():
            self._process.stdin.write(f"{line}\n".encode())

    async def _listen(self, replies: asyncio.StreamReader) -> None:
        while (line := await replies.readline()).endswith(b"\n"):
            number, told = json.loads(line)
            if (waiting := self._waiting.get(number)) and not waiting.done():
                waiting.set_result(_outcome(told))
        for waiting in self._waiting.values():
            if not waiting.done():
                waiting.set_result(_DIED)


def _outcome(told: dict[str, str]) -> Outcome:
    if "said" in told:
        return Reply(told["said"])
    cause = f"the function raised {told['raised']}"
    return Fault(FaultKind.TEMPORARY, cause, without_secrets(told["detail"]))
