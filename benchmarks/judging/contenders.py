"""Each contender as one whole process, timed from outside."""

import shlex
import subprocess
import sys
from pathlib import Path

from benchmarks.judging.workload import MODEL, PROMPT, write_traces
from benchmarks.timing import Timing, timed
from truerate.settings import edit_settings

BIN = Path(sys.executable).parent
# LiteLLM's bare loop uses the release that truerate does.
PEERS = {
    "litellm": (),
    "phoenix": ("arize-phoenix-evals==3.9.4", "openai==3.77.0"),
    "inspect": ("inspect-ai==0.3.299", "openai==3.77.0"),
    "deepeval": ("deepeval==4.3.1", "openai==3.77.0"),
}
WAYS = ("estimate", "audit", "monitor", "python")
PROGRAM = """
import json, sys, truerate
found = truerate.Project(".").estimate(traces=sys.argv[1], sample=int(sys.argv[2]))
print(json.dumps({"sampled": found.sampled, "flagged": found.flagged}))
"""
QUIET = {
    # The peers are installed with their bytecode, so truerate may keep its own.
    "PYTHONDONTWRITEBYTECODE": "",
    "OPENAI_API_KEY": "none",
    "DO_NOT_TRACK": "1",
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "PHOENIX_TELEMETRY_ENABLED": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}


def quietly(command: list[object], folder: Path, limit: float = 3600) -> Timing:
    return timed(command, folder, limit, QUIET | {"XDG_DATA_HOME": str(folder)})


def truerate(folder: Path, *arguments: object) -> Timing:
    return quietly([BIN / "truerate", *arguments, "--json"], folder)


def judge_by(way: str, folder: Path, traces: Path, size: int) -> Timing:
    if way == "python":
        return quietly([sys.executable, "-c", PROGRAM, traces, size], folder)
    if way == "monitor":
        monitor = {"command": shlex.join(["cat", str(traces)]), "sample": size}
        edit_settings(folder / "truerate.toml", {("monitors", "daily"): monitor})
        return truerate(folder, "monitor")
    return truerate(folder, way, "--traces", traces, "--sample", size)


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
