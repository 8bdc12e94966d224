"""The API leaves its caller's process as it found it."""

import subprocess
import sys

from support.projects import ids, record, truth, write_jsonl

SCRIPT = """
import gc, logging, os, signal, sys, warnings

def state():
    root = logging.getLogger()
    return {
        "environment": dict(os.environ),
        "folder": os.getcwd(),
        "collector": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "logging": (root.level, list(root.handlers), logging.root.manager.disable),
        "loggers": [(one.level, one.disabled, one.propagate, one.handlers[:]) for one in loggers],
        "interrupt": signal.getsignal(signal.SIGINT),
        "streams": (sys.stdout, sys.stderr),
    }

loggers = [logging.getLogger(name) for name in ("mine", "asyncio")]
before = state()

import truerate

project = truerate.Project(sys.argv[1])
heavy = {"numpy", "scipy", "pyarrow", "prefect", "litellm"} & sys.modules.keys()
assert not heavy, heavy
project.import_traces(sys.argv[2], label="human")
project.tune()
project.final(yes=True)
assert project.estimate(traces=sys.argv[3]).flagged == 5
after = state()
changed = {name: (before[name], after[name]) for name in before if before[name] != after[name]}
if "environment" in changed:
    changed["environment"] = before["environment"].items() ^ after["environment"].items()
assert not changed, changed
"""


def test_the_whole_method_changes_no_setting_of_the_process(bench, tmp_path):
    labelled = [record(one, human=truth(one)) for one in ids("a", 20, 20)]
    files = [write_jsonl(tmp_path / "labelled.jsonl", labelled), bench.production(5, 20)]
    ran = subprocess.run(
        [sys.executable, "-c", SCRIPT, bench.root, *files], capture_output=True, text=True
    )
    assert (ran.returncode, ran.stdout) == (0, ""), ran.stderr
