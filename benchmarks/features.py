"""Times the work of a team with recorded judges, through the command line, Python and the studio.

    python -m benchmarks.features [small] [large] [--ways command python studio] [--keep FOLDER]

The data is generated: two systems answer the same questions in 20 languages over four weeks, with
two failure modes, a recorded score for each, and three reviewers. Each way gets its own copy of the
project and takes every step once, in order. A command is a whole process. Python and the studio
are already running, and the studio's time runs from sending a file to the page with the result.
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any

import httpx

import truerate
from benchmarks.timing import TRUERATE, timed
from truerate.app.studio.server import Studio
from truerate.settings import edit_settings
from truerate.values import now

# Labelled traces, and traces in the log.
SIZES = {"small": (300, 3000), "large": (10_000, 200_000)}
JUDGE, OTHER = MODES = ("ungrounded", "rude")
REVIEWERS = ("first", "second", "third")
LOG = "log.jsonl"
SIDES = {"field": "model", "before": "a", "after": "b"}


@dataclass(frozen=True)
class Task:
    name: str
    command: str
    options: dict[str, Any] = field(default_factory=dict)
    judge: str | None = JUDGE
    # The studio's address for it, and the form to post there. With no form, the page is fetched.
    page: str | None = None
    form: dict[str, Any] | None = None


def posted(name: str, command: str, page: str, **options: Any) -> Task:
    return Task(name, command, options, page=f"/judges/{JUDGE}/{page}", form=options)


TASKS = [
    Task("`tune`, with cut-offs", "tune", page=f"/judges/{JUDGE}/tune"),
    Task("`agreement --by`", "agreement", {"by": "lang"}),
    Task("`final --every-judge`", "final", {"every_judge": True, "yes": True}, None),
    posted("`estimate`", "estimate", "production", traces=LOG),
    Task("`estimate --where`", "estimate", {"traces": LOG, "where": "env = prod"}),
    posted("`estimate --by`", "estimate", "slices", traces=LOG, by="lang"),
    Task("`audit --by`", "audit", {"by": "lang", "labels": 600}),
    posted(
        "`difference --pair-on`",
        "difference",
        "difference",
        traces=LOG,
        **SIDES,
        pair_on="case",
        labels=200,
    ),
    Task("`estimate --any`", "estimate", {"traces": LOG, "any": True}, None),
    Task("`audit --any`", "audit", {"traces": LOG, "any": True, "labels": 100}, None),
    Task("`backfill`, 28 windows", "backfill", {"since": "28d"}, None),
    Task("`monitor`", "monitor", {}, None),
    Task("`label --trace`", "label", {"trace": "known-0", "fail": True}),
    Task("`status`", "status", {}, None, page="/"),
    Task("`report --html`", "report", {"html": True}, None, page=f"/judges/{JUDGE}/production"),
]


def generated(prefix: str, count: int, rate: float, labelled: bool) -> Iterator[dict[str, Any]]:
    chance, start = random.Random(prefix), now()
    for number in range(count):
        case = number // 2
        row: dict[str, Any] = {
            "id": f"{prefix}-{number}",
            "case": f"{prefix}-{case}",
            "model": "ab"[number % 2],
            "lang": f"lang-{case % 20}",
            "env": "test" if case % 7 == 0 else "prod",
            "time": (start - timedelta(days=28 * number / count)).isoformat(),
            "input": f"Where is my order {prefix}-{case}, and when will it come?",
            "output": f"It left our store {chance.randrange(9)} days ago. " * 6,
            "scores": {},
        }
        for mode in MODES:
            fails = chance.random() < rate
            row["scores"][mode] = round(chance.gauss(0.25 if fails else 0.75, 0.16), 2)
            for reviewer in REVIEWERS if labelled else ():
                row[f"{mode}_{reviewer}"] = "fail" if fails != (chance.random() < 0.03) else "pass"
        yield row


def create(root: Path, labelled: int, logged: int) -> None:
    for mode in MODES:
        judge = {"verdict_field": f"scores.{mode}", "fail_below": 0.5, "model_version": "1"}
        project = truerate.init(
            root, mode=mode, definition=f"It is {mode}.", progress=False, **judge
        )
    columns = {mode: [f"{mode}_{reviewer}" for reviewer in REVIEWERS] for mode in MODES}
    project.import_traces(generated("known", labelled, 0.4, labelled=True), label=columns)
    project.tune(OTHER)
    monitor = {"source": LOG, "by": "lang", "limit": 0.2}
    edit_settings(root / "truerate.toml", {("monitors", "daily"): monitor})
    with (root / LOG).open("w") as log:
        log.writelines(
            json.dumps(row) + "\n" for row in generated("live", logged, 0.1, labelled=False)
        )


def by_command(task: Task) -> str:
    words = [task.command, *filter(None, [task.judge])]
    for name, value in task.options.items():
        words += [f"--{name.replace('_', '-')}", *([] if value is True else [value])]
    timing = timed([*TRUERATE, *words])
    return f"{timing} ({timing.cpu:.2f} s of CPU)"


def by_python(task: Task) -> str:
    method = getattr(truerate.Project(".", progress=False), task.command)
    return seconds(lambda: method(*filter(None, [task.judge]), **task.options))


def by_studio(task: Task, client: httpx.Client) -> str:
    def send() -> None:
        form = dict(task.form or {})
        with Path(form.pop("traces")).open("rb") as file:
            page = client.post(str(task.page), data=form, files={"file": file})
        while "data-poll" in page.raise_for_status().text:
            time.sleep(0.05)
            page = client.get("/run")
        assert page.url.path != "/run", page.text

    if task.form:
        return seconds(send)
    by_python(task)
    return seconds(lambda: client.get(str(task.page)).raise_for_status()) if task.page else ""


def seconds(work: Callable[[], object]) -> str:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return f"{time.perf_counter() - wall:.2f} s ({time.process_time() - cpu:.2f} s of CPU)"


@contextmanager
def studio_client() -> Iterator[httpx.Client]:
    with Studio(Path.cwd(), "benchmark", port=0) as studio:
        server = threading.Thread(target=studio.run, daemon=True)
        server.start()
        origin = studio.address.partition("/?")[0]
        with httpx.Client(
            base_url=origin, follow_redirects=True, trust_env=False, timeout=600
        ) as client:
            client.get(studio.address)
            yield client
        studio.stop()
        server.join()


def measure(original: Path, way: str) -> Iterator[str]:
    root = shutil.copytree(original, original.with_name(f"{original.name}-{way}"))
    with chdir(root), ExitStack() as held:
        client = held.enter_context(studio_client()) if way == "studio" else None
        for task in TASKS:
            taken = (
                by_studio(task, client)
                if client
                else {"command": by_command, "python": by_python}[way](task)
            )
            print(root.name, task.name, taken, file=sys.stderr)
            yield taken.partition(" (")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=list(SIZES))
    parser.add_argument("--ways", nargs="+", default=["command", "python", "studio"])
    parser.add_argument("--keep", type=Path, help="Leave the projects in this folder.")
    arguments = parser.parse_args()
    columns = {}
    with tempfile.TemporaryDirectory() as folder:
        for size in arguments.sizes:
            root = (arguments.keep or Path(folder)).resolve() / size
            create(root, *SIZES[size])
            columns |= {f"{size}: {way}": list(measure(root, way)) for way in arguments.ways}
    print("| |", " | ".join(columns), "|\n|---|" + "---|" * len(columns))
    for task, *cells in zip(TASKS, *columns.values(), strict=True):
        print(f"| {task.name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
