"""Attempts through a program that reads the prompt on stdin and prints the reply."""

import asyncio
import os
import shlex
import signal
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress

from truerate.models.calls import Endpoint, Fault, FaultKind, Outcome, Reply, Request
from truerate.models.faults import from_command, timed_out


class ByCommand:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    async def send(self, request: Request) -> Outcome:
        endpoint = self._endpoint
        # Split first, so that a model's name can never add an argument.
        words = [
            sys.executable if word == "{python}" else word.replace("{model}", endpoint.model)
            for word in shlex.split(endpoint.command or "")
        ]
        try:
            process = await asyncio.create_subprocess_exec(
                *words,
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                cwd=endpoint.cwd,
                start_new_session=True,
            )
        except OSError as error:
            cause = (
                f"the program {words[0]} could not start ({error.strerror}). "
                "Check the judge's command in truerate.toml"
            )
            return Fault(FaultKind.FATAL, cause)
        try:
            async with asyncio.timeout(endpoint.timeout):
                printed, complaint = await process.communicate(request.text.encode())
        except BaseException as stop:
            end_with_children(process)
            if not isinstance(stop, TimeoutError):
                raise
            return timed_out(endpoint.timeout)
        if process.returncode:
            return from_command(process.returncode, (complaint or printed).decode(errors="replace"))
        return Reply(printed.decode(errors="replace"))

    async def aclose(self) -> None:
        pass


def end_with_children(process: Process) -> None:
    """Its children would run on, and go on spending. Windows has no groups to end them by."""
    with suppress(ProcessLookupError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
