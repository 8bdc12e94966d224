"""Each contender as one whole process, timed from outside."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.judging.workload import MODEL, PROMPT, write_traces
from truerate.settings.file import edit_settings

BIN = Path(sys.executable).parent
# LiteLLM's bare loop uses the release that truerate does.
PEERS = {
    "litellm": (),
    "phoenix": ("arize-phoenix-evals==3.9.4", "openai==3.77.0"),
    "inspect": ("inspect-ai==0.3.299", "openai==3.77.0"),
    "deepeval": ("deepeval==4.3.1", "openai==3.77.0"),
}
QUIET = {
    "OPENAI_API_KEY": "none",
    "DO_NOT_TRACK": "1",
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "PHOENIX_TELEMETRY_ENABLED": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    # The most that the process and its children held at once.
    megabytes: float
    # What it printed last. Empty if it ran out of time.
    result: dict[str, object]


def timed(command: list[object], folder: Path, limit: float = 3600) -> Timing:
    out, peak, done = folder / "out.txt", [0], threading.Event()
    with out.open("wb") as printed, (folder / "err.txt").open("wb") as complaints:
        started = time.perf_counter()
        process = psutil.Popen(
            list(map(str, command)),
            cwd=folder,
            env=os.environ | QUIET | {"XDG_DATA_HOME": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=printed,
            stderr=complaints,
        )

    def watch() -> None:
        while not done.wait(0.2):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak.append(sum(member.memory_info().rss for member in family))
                if time.perf_counter() - started > limit:
                    process.kill()

    threading.Thread(target=watch, daemon=True).start()
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - started
    done.set()
    if status and wall < limit:
        raise SystemExit(f"{command} failed:\n{(folder / 'err.txt').read_text()[-3000:]}")
    result = {} if status else json.loads(out.read_text().splitlines()[-1])
    return Timing(wall, usage.ru_utime + usage.ru_stime, max(peak) / 1e6, result)


def truerate(folder: Path, *arguments: object) -> Timing:
    return timed([BIN / "truerate", *arguments, "--json"], folder)


def validated_project(folder: Path, url: str, batch: int) -> None:
    """A judge that has passed its final test, so that `estimate` can be timed."""
    folder.mkdir()
    (folder / "prompt.md").write_text(PROMPT, encoding="utf-8")
    write_traces(folder / "labelled.jsonl", 400, seed=0)
    mode = ("--mode", "promise")
    model = ("--model", f"openai/{MODEL}", "--api-base", url, "--batch", batch)
    truerate(
        folder, "init", *mode, "--definition", "A false claim.", *model, "--prompt", "prompt.md"
    )
    set_concurrency(folder, 64)
    truerate(folder, "import", "labelled.jsonl", *mode, "--label", "label")
    truerate(folder, "tune")
    truerate(folder, "final", "--yes")


def set_concurrency(folder: Path, concurrency: int) -> None:
    edit_settings(folder / "truerate.toml", {("judges", "promise"): {"concurrency": concurrency}})


def peer_command(name: str, environments: Path) -> list[object]:
    """Makes the peer's own environment, the first time."""
    python = environments / name / "bin" / "python" if PEERS[name] else Path(sys.executable)
    if PEERS[name]:
        uv = [BIN / "uv", "--quiet"]
        if not python.exists():
            subprocess.run([*uv, "venv", "--python", sys.executable, python.parents[1]], check=True)
        install = ["pip", "install", "--compile-bytecode", "--python", python, *PEERS[name]]
        subprocess.run([*uv, *install], check=True)
    return [python, Path(__file__).resolve().parent / "peers" / f"run_{name}.py"]
