"""The demo's project: generated traces, a first prompt, and the edit that improves it."""

import json
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from statistics import fmean
from typing import Any

from truerate.demo.conversations import Conversation, generate_conversations
from truerate.errors import BadInput
from truerate.exchange import ImportOptions, import_file
from truerate.files import read_text, write_text
from truerate.judges import current_version, prompt_path
from truerate.labels import Queue, queued_traces
from truerate.project_folder import ProjectFolder
from truerate.projects import add_judge, open_project, record_and_settle
from truerate.settings import edit_settings
from truerate.traces import LabelOptions
from truerate.values import PassFail, now

MODE = "wrong-info"
DEFINITION = (
    "The assistant tells the customer something that its tool results contradict, such as a "
    "wrong amount."
)
STAND_IN = "stand-in"
LABELLED_FILE = "labelled.jsonl"
PRODUCTION_FILE = "production.jsonl"
TRUTH_FILE = "production-truth.jsonl"
LABELLED, UNLABELLED, PRODUCTION, SAMPLE = 800, 200, 3000, 1000
MONITOR, SLICED_BY, AUDIT_LABELS = "daily", "channel", 300
REVIEWER = "generated"

SECOND_ROUND_RULES = """\
These fail too:
- A delivery date or day that differs from the tool's.
- Saying that something was done when the tool returned an error.

This does not count: repeating a figure that the customer gave, in order to correct it.
"""


def free_folder(wanted: Path | None) -> Path:
    """An earlier demo may hold someone's work, so it is never replaced."""
    if wanted is None:
        names = (f"truerate-demo{f'-{n}' if n > 1 else ''}" for n in count(1))
        return next(Path(name) for name in names if not Path(name).exists())
    if wanted.exists() and (not wanted.is_dir() or any(wanted.iterdir())):
        raise BadInput(f"{wanted} is not empty. Name a new folder.")
    return wanted


def create_demo(root: Path, model: str | None, api_base: str | None) -> ProjectFolder:
    if api_base and not model:
        raise BadInput("--api-base says where a model is served, so it needs --model.")
    options: dict[str, Any] = {"model": model, "api_base": api_base}
    if model is None:
        program = "{python} -P -m truerate.demo.stand_in"
        options = {"model": STAND_IN, "model_version": "built-in", "command": program, "batch": 10}
    project = add_judge(
        root, mode=MODE, definition=DEFINITION, judge=MODE, options=options, user_word="customer"
    )
    if not current_version(project, MODE).is_pinned:
        pin = {"model_version": f"as served on {now():%Y-%m-%d}"}
        edit_settings(project.settings_path, {("judges", MODE): pin})
    return open_project(root)


def import_generated(project: ProjectFolder) -> list[Conversation]:
    """Write the demo's files and import the labelled one. Returns production, with its truth."""
    root = project.root
    # Teams label traces that look suspicious, so the labelled file has far more failures.
    reviewed = generate_conversations("review", LABELLED + UNLABELLED, 0.35, now())
    production = generate_conversations("live", PRODUCTION, 0.04, now(), by_email=0.2)
    labelled = [one.record | _label(one) for one in reviewed[:LABELLED]]
    _write(root / LABELLED_FILE, labelled + [one.record for one in reviewed[LABELLED:]])
    _write(root / PRODUCTION_FILE, (one.record for one in production))
    _write(root / TRUTH_FILE, ({"id": one.record["id"]} | _label(one) for one in production))
    labels = LabelOptions(field="label", why="why")
    options = ImportOptions(mode=MODE, labels=labels, reviewer=REVIEWER)
    import_file(project, str(root / LABELLED_FILE), options)
    return production


def true_rate(conversations: Iterable[Conversation]) -> float:
    return fmean(one.case.fault is not None for one in conversations)


def label_the_audit_queue(project: ProjectFolder, production: Iterable[Conversation]) -> None:
    """The generator's own record stands in for a reviewer."""
    cases = {one.record["id"]: one.case for one in production}
    labels = []
    for queued in queued_traces(project, MODE, Queue.AUDIT, PRODUCTION):
        fault = cases[queued.trace_id].fault
        said = PassFail.FAIL if fault else PassFail.PASS
        labels.append(queued.labelled(MODE, said, REVIEWER, fault))
    record_and_settle(project, labels)


def add_monitor(project: ProjectFolder) -> None:
    monitor = {"source": PRODUCTION_FILE, "sample": 50, "limit": 0.15}
    edit_settings(project.settings_path, {("monitors", MONITOR): monitor})


def improve_prompt(project: ProjectFolder) -> None:
    path = prompt_path(project, MODE)
    write_text(path, read_text(path).replace("{{examples}}", SECOND_ROUND_RULES + "\n{{examples}}"))


def _label(conversation: Conversation) -> dict[str, Any]:
    case = conversation.case
    return {
        "label": "fail" if case.fault else "pass",
        "why": case.fault,
        "close_call": case.close_call,
    }


def _write(path: Path, records: Iterable[dict[str, Any]]) -> None:
    write_text(path, "".join(json.dumps(record) + "\n" for record in records))
