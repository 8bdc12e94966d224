"""Running a command in a process that is killed part way."""

import multiprocessing
import os
import signal
import sys
import time
from importlib import import_module
from pkgutil import iter_modules
from typing import NamedTuple

from support.projects import cli

# Children fork from a process that has made the slow imports, so the kill lands in real work.
_PROCESSES = multiprocessing.get_context("forkserver")
_LAYERS = [f"truerate.{name}" for name in ("app.api", "app.cli", "flows", "exchange")]
_PROCESSES.set_forkserver_preload(
    [
        *("pytest", "aiohttp", "pyarrow.parquet", "truerate.deployments.running"),
        *(
            module.name
            for layer in _LAYERS
            for module in iter_modules(import_module(layer).__path__, f"{layer}.")
        ),
    ]
)


class Attempt(NamedTuple):
    finished: bool
    seconds: float
    renames: int


def run_and_kill(arguments, *, stdin="", after_seconds=None, at_rename=None):
    started, renames = _PROCESSES.Event(), _PROCESSES.RawValue("i")
    words = [str(argument) for argument in arguments]
    given = (words, stdin, dict(os.environ), started, renames, at_rename)
    child = _PROCESSES.Process(target=_child, args=given)
    child.start()
    assert started.wait(120)
    began = time.monotonic()
    child.join(after_seconds or 120)
    child.kill()
    child.join()
    assert child.exitcode in (0, -signal.SIGKILL)
    return Attempt(child.exitcode == 0, time.monotonic() - began, renames.value)


def _child(arguments, stdin, environment, started, renames, at_rename):
    def die_at_the_rename(event, paths):
        # Every write becomes visible by a rename, so these are all the states a crash can leave.
        if event == "os.rename" and "__pycache__" not in str(paths[0]):
            renames.value += 1
            if renames.value == at_rename:
                os.kill(os.getpid(), signal.SIGKILL)

    os.environ.update(environment)
    sys.addaudithook(die_at_the_rename)
    started.set()
    ran = cli(*arguments, stdin=stdin)
    sys.stderr.write(ran.err if ran.code else "")
    os._exit(ran.code)
