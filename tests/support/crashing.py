"""Running a command in a process that is killed part way."""

import multiprocessing
import os
import signal
import sys
import time

from support.projects import cli

# Children fork from a process that has made the slow imports, so the kill lands in real work.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        "pyarrow.parquet",
        "truerate.app.cli.rates",
        "truerate.flows.estimation",
        "truerate.deployments.running",
        "aiohttp",
    ]
)


def run_and_kill(arguments, *, after_seconds=None, at_rename=None):
    """Gives (whether the command finished, the seconds that it ran)."""
    started = _PROCESSES.Event()
    words = [str(argument) for argument in arguments]
    child = _PROCESSES.Process(target=_child, args=(words, dict(os.environ), started, at_rename))
    child.start()
    assert started.wait(120)
    began = time.monotonic()
    child.join(after_seconds or 120)
    child.kill()
    child.join()
    assert child.exitcode in (0, -signal.SIGKILL)
    return child.exitcode == 0, time.monotonic() - began


def _child(arguments, environment, started, at_rename):
    renames = 0

    def die_at_the_rename(event, _):
        # Every write becomes visible by a rename, so these are all the states a crash can leave.
        nonlocal renames
        renames += event == "os.rename"
        if event == "os.rename" and renames == at_rename:
            os.kill(os.getpid(), signal.SIGKILL)

    os.environ.update(environment)
    sys.addaudithook(die_at_the_rename)
    started.set()
    ran = cli(*arguments)
    sys.stderr.write(ran.err if ran.code else "")
    os._exit(ran.code)
