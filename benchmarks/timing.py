"""Timing one whole process from outside."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

TRUERATE = [sys.executable, "-m", "truerate.app"]


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    # The most that the process and its children held at once, looked at ten times a second.
    megabytes: float
    # None if it ran out of time.
    printed: str | None

    def __str__(self) -> str:
        return f"{self.wall:.2f} s, {self.megabytes:,.0f} MB"


def timed(
    command: Sequence[object],
    folder: Path | None = None,
    limit: float = 3600,
    environment: Mapping[str, str] | None = None,
) -> Timing:
    peak, done = [0], threading.Event()
    with tempfile.TemporaryFile("w+") as printed, tempfile.TemporaryFile("w+") as complaints:
        started = time.perf_counter()
        process = psutil.Popen(
            list(map(str, command)),
            cwd=folder,
            env={**os.environ, **(environment or {})},
            stdin=subprocess.DEVNULL,
            stdout=printed,
            stderr=complaints,
        )

        def watch() -> None:
            while not done.wait(0.1):
                with suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    peak.append(sum(member.memory_info().rss for member in family))
                    if time.perf_counter() - started > limit:
                        process.kill()

        threading.Thread(target=watch, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        done.set()
        printed.seek(0)
        complaints.seek(0)
        if status and wall < limit:
            raise SystemExit(f"{command} failed:\n{complaints.read()[-3000:]}")
        cpu = usage.ru_utime + usage.ru_stime
        return Timing(wall, cpu, max(peak) / 1e6, None if status else printed.read())
