"""Writes a small generated project in today's format: python tests/formats/write_project.py

Run it once for each new format. An archive that exists is never written again.
"""

import json
import os
import shlex
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from truerate.demo.conversations import generate_conversations
from truerate.demo.demo_project import DEFINITION, improve_prompt
from truerate.projects import open_project
from truerate.projects.schema import SCHEMA
from truerate.values import now

MONITOR = (
    '\n[monitors.daily]\nsource = "live.jsonl"\nsample = 20\ndrift_traces = 10\nlimit = 0.01\n'
)
# These name the folder that they were made in, or hold nothing of the user's.
LEFT_OUT = ("truerate.duckdb", "truerate.views", "locks", "scratch")


def truerate(line, answers=""):
    words = [sys.executable, "-m", "truerate.app", *shlex.split(line), "--json"]
    return json.loads(subprocess.check_output(words, input=answers.encode()))


def write_traces(name, count, failure_rate, labelled=0):
    with Path(f"{name}.jsonl").open("w") as file:
        for place, one in enumerate(generate_conversations(name, count, failure_rate, now())):
            label = {"label": "fail" if one.case.fault else "pass", "why": one.case.fault}
            row = one.record | {"tone": {"score": place % 10 / 10}}
            print(json.dumps(row | (label if place < labelled else {})), file=file)


def use_every_feature():
    write_traces("review", 110, 0.5, labelled=100)
    write_traces("more", 6, 0.5, labelled=6)
    write_traces("live", 120, 0.2)
    judge = "--model stand-in --model-version built-in --command stand-in --batch 10"
    truerate(f"init --mode wrong-info --definition {shlex.quote(DEFINITION)} {judge}")
    truerate("import review.jsonl --label label --why why --reviewer generated")
    truerate("tune")
    disputed = truerate("disagreements")["disagreements"][0]["trace_id"]
    truerate(f"disagreements --trace {disputed} --cause misread-rule --reviewer generated")
    improve_prompt(open_project("."))
    truerate("tune --repeat 1")
    truerate("final --yes --below-minimum")
    truerate("import more.jsonl --label label --why why --reviewer generated")
    truerate("label --reviewer generated", "f\nu\nq\n")
    truerate("sheet sheet.csv --reviewer generated --size 3")
    truerate("estimate --traces live.jsonl")
    truerate("audit --labels 10")
    truerate("label --queue audit --reviewer generated", "p\np\nq\n")
    with Path("truerate.toml").open("a") as settings:
        settings.write(MONITOR)
    truerate("backfill --since 3d")
    truerate("monitor")
    use_a_second_judge_and_a_team()
    truerate("forget review-0110 --yes")


def use_a_second_judge_and_a_team():
    recorded = "--verdict-field tone.score --fail-below 0.3 --model-version 1"
    truerate(f"init --mode rude --definition 'The answer is rude.' {recorded}")
    rows = [f"review-{n + 1:04},{1 + 4 * (n % 10 > 2)},{1 + 4 * (n % 10 > 2)}" for n in range(100)]
    Path("stars.csv").write_text("\n".join(["id,first,second", *rows]))
    ratings = "import stars.csv --mode rude --label first,second"
    mistake = truerate(f"{ratings} --label-fail-above 3")["import_id"]
    truerate(f"import --withdraw {mistake}")
    truerate(f"{ratings} --label-fail-below 3")
    truerate("tune rude")
    truerate("final rude --yes")
    write_traces("next", 60, 0.2)
    truerate("gate rude --traces next.jsonl --limit 0.99")
    truerate("estimate rude --traces live.jsonl --by channel")
    truerate("estimate rude --traces live.jsonl --where 'channel = web'")
    truerate("audit rude --by channel --labels 45")
    truerate(
        "difference rude --traces live.jsonl --field channel --before web --after app --labels 20"
    )
    truerate("audit --any --traces live.jsonl --labels 10")
    truerate("studio --invite generated")
    truerate("label rude --queue audit --reviewer generated", "p\nf\nq\n")


def what_it_holds():
    views = [row["name"] for row in truerate("sql")["rows"]]
    return {
        "views": {name: truerate(f"sql 'FROM {name}'")["rows"] for name in views},
        "status": truerate("status")["judges"]["wrong-info"],
        "request": truerate("tune wrong-info --dry-run")["request"],
    }


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return None if Path(member.name).name in LEFT_OUT else member


if __name__ == "__main__":
    archive = Path(__file__).resolve().with_name(f"format-{SCHEMA.format}.tar.gz")
    with tempfile.TemporaryDirectory() as programs, tempfile.TemporaryDirectory() as root:
        stand_in = Path(programs) / "stand-in"
        stand_in.write_text(f"#!/bin/sh\nexec {sys.executable} -m truerate.demo.stand_in\n")
        stand_in.chmod(0o755)
        os.environ["PATH"] += os.pathsep + programs
        os.chdir(root)
        use_every_feature()
        Path("expected.json").write_text(json.dumps(what_it_holds()))
        with tarfile.open(archive, "x:gz") as packed:
            packed.add(".", filter=anonymous)
