"""How long the studio's pages and labels take, on the demo project with more generated traces.

    python -m benchmarks.studio [--traces 1000 100000] [--modes 1] [--labels 0] [--team-only]

Each page is timed over HTTP straight after a label, so that nothing kept from the request before
can answer it. CPU is that of this whole process, which is both the server and its client.

Then 20 invited reviewers label together, and each answer is timed until the next trace has arrived.
"""

import argparse
import json
import random
import re
import statistics
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from truerate import Project
from truerate.app.studio.server import Studio
from truerate.demo import demo_project as demo
from truerate.demo.conversations import generate_conversations
from truerate.deployments import run_flow
from truerate.exchange import ImportOptions, import_file
from truerate.flows import auditing, estimation, validation
from truerate.projects import open_project
from truerate.settings import edit_settings
from truerate.traces import LabelOptions
from truerate.values import now

REPEATS = 5
LABELS = 50
TEAM = 20
# What is timed -> how many reviewers, the mean seconds that each takes to read, and their answers.
PACES = {
    "one reviewer": (1, 0, 40),
    "20, reading for 10 s": (TEAM, 10, 4),
    "20, reading for 3 s": (TEAM, 3, 6),
    "20, not reading": (TEAM, 0, 4),
}


def build(root: Path, traces: int, modes: int, labels: int) -> str:
    """Two rounds, a final test, two estimates and an audit. Gives the last estimate's id."""
    project = demo.create_demo(root, None, None)
    demo.import_generated(project)
    run_flow(validation.tune, str(root), demo.MODE)
    demo.improve_prompt(project)
    run_flow(validation.tune, str(root), demo.MODE)
    run_flow(validation.final_test, str(root), demo.MODE, True)
    for size in (500, 2000):
        found = run_flow(
            estimation.estimate, str(root), demo.MODE, str(root / demo.PRODUCTION_FILE), size
        )
    run_flow(auditing.audit, str(root), demo.MODE)
    with (root / "more.jsonl").open("w") as file:
        for place, one in enumerate(generate_conversations("more", traces, 0.08, now())):
            label = ("fail" if one.case.fault else "pass") if place < labels else None
            file.write(json.dumps(one.record | {"label": label}) + "\n")
    options = ImportOptions(labels=LabelOptions(field="label") if labels else None)
    import_file(open_project(root), str(root / "more.jsonl"), options)
    others = {("modes", f"other-{n}"): {"definition": "Another fault."} for n in range(1, modes)}
    edit_settings(project.settings_path, others)
    return found.estimate_id


def answer_to(page: str, modes: int) -> dict[str, str]:
    form = dict(re.findall(r'type="hidden" name="(\w+)" value="(\w+)"', page))
    return form | {"answer": "pass" if modes == 1 else "good"}


def measure_team(root: Path, modes: int, reviewers: int, reading: float, answers: int) -> str:
    def work(number: int) -> list[float]:
        chance, taken = random.Random(number), []
        link = httpx.URL(Project(root).invite(f"reviewer {number}").link)
        queue = link.copy_with(query=b"tab=new")
        with httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as client:
            page = client.get(link.copy_add_param("tab", "new")).text
            ready.wait()
            for _ in range(answers):
                time.sleep(chance.uniform(0, 2 * reading))
                start = time.perf_counter()
                page = client.post(queue, data=answer_to(page, modes)).raise_for_status().text
                taken.append(1000 * (time.perf_counter() - start))
        return taken

    began = []
    ready = threading.Barrier(reviewers, lambda: began.append(time.process_time()))
    with ThreadPoolExecutor(reviewers) as pool:
        wall = [one for theirs in pool.map(work, range(reviewers)) for one in theirs]
    cpu = 1000 * (time.process_time() - began[0]) / len(wall)
    high = statistics.quantiles(wall, n=20)[-1]
    return f"{statistics.median(wall):>7.0f}{high:>8.0f}{max(wall):>8.0f}{cpu:>10.0f}"


def measure(client: httpx.Client, estimate_id: str, modes: int) -> dict[str, list[tuple]]:
    times = defaultdict(list)

    def timed(name: str, method: str, address: str, **options) -> httpx.Response:
        wall, cpu = time.perf_counter(), time.process_time()
        response = client.request(method, address, **options)
        times[name].append((time.perf_counter() - wall, time.process_time() - cpu))
        assert not response.is_error, response.text
        return response

    def label(page: str) -> None:
        timed("label on disk", "POST", "/label", data=answer_to(page, modes))

    page = client.get("/label").text
    for _ in range(LABELS):
        label(page)
        page = timed("the next trace", "GET", "/label").text
    judge = f"/judges/{demo.MODE}"
    pages = {
        "overview": "/",
        "audit queue": "/label?tab=audit",
        "tune": f"{judge}/tune",
        "request preview": f"{judge}/request",
        "compare": f"{judge}/compare?first=1&second=2",
        "disagreements": f"{judge}/disagreements",
        "final test": f"{judge}/final",
        "production": f"{judge}/production",
        "flagged": f"{judge}/flagged?estimate={estimate_id}&read=1",
    }
    for name, address in pages.items():
        for _ in range(REPEATS):
            label(client.get("/label").text)
            timed(name, "GET", address)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traces", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--modes", type=int, default=1)
    parser.add_argument("--labels", type=int, default=0, help="How many more have a label.")
    parser.add_argument("--team-only", action="store_true")
    arguments = parser.parse_args()
    modes = arguments.modes
    for traces in arguments.traces:
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder) / "project"
            estimate_id = build(root, traces, modes, arguments.labels)
            with Studio(root, "benchmark", port=0) as studio:
                server = threading.Thread(target=studio.run, daemon=True)
                server.start()
                origin = studio.address.partition("/?")[0]
                with httpx.Client(base_url=origin, trust_env=False, timeout=60) as client:
                    client.get(studio.address)
                    times = {} if arguments.team_only else measure(client, estimate_id, modes)
                team = {name: measure_team(root, modes, *pace) for name, pace in PACES.items()}
                studio.stop()
                server.join()
        print(f"\n{traces:,} more traces, in ms   median   worst  median CPU")
        for name, taken in times.items():
            wall, cpu = ([1000 * part for part in parts] for parts in zip(*taken, strict=True))
            middle = statistics.median
            print(f"{name:<28}{middle(wall):>7.0f}{max(wall):>8.0f}{middle(cpu):>12.0f}")
        print(f"{'from answer to next trace':<28} median     95%   worst  mean CPU")
        for name, figures in team.items():
            print(f"{name:<28}{figures}")


if __name__ == "__main__":
    main()
