"""A project with generated traces and a loopback judge, driven through the command line."""

import io
import json
import re
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from truerate.app.cli.main import run
from truerate.labels import NewLabel, load_members
from truerate.projects import open_project, record_and_settle
from truerate.settings import edit_settings
from truerate.traces import TRACES, Message, Trace
from truerate.traces.tables import StoredTrace
from truerate.values import now

from support.model_server import verdict_reply

MODE = JUDGE = "wrong"
MODEL = "openai/judge-2025-01-01"
DEFINITION = "The answer is factually wrong."
# For tests that need a process of their own.
TRUERATE = [sys.executable, "-m", "truerate.app"]


@dataclass(frozen=True)
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def cli(*arguments, stdin=""):
    out, err, real_stdin = io.StringIO(), io.StringIO(), sys.stdin
    sys.stdin = io.StringIO(stdin)
    try:
        with redirect_stdout(out), redirect_stderr(err):
            code = run([str(argument) for argument in arguments])
    finally:
        sys.stdin = real_stdin
    return Ran(code, out.getvalue(), err.getvalue())


def record(trace_id, **fields):
    """An id such as `a-fail-3` or `a-pass-3` says what is true, for the loopback judge to read."""
    question = f"Where is parcel [{trace_id}] and when will it come?"
    return {"id": trace_id, "input": question, "output": "It comes tomorrow.", **fields}


def ids(prefix, fails, passes):
    counts = (("fail", fails), ("pass", passes))
    return [f"{prefix}-{label}-{number}" for label, count in counts for number in range(count)]


def truth(trace_id):
    return trace_id.split("-")[1]


def trace_id_in(prompt):
    """The judged trace comes last, after any examples. A check of the endpoint may hold none."""
    return ["check-pass-0", *re.findall(r"parcel \[([^\]]+)\]", prompt)][-1]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


class Bench:
    """Its judge is right, except on the ids in `wrong` and those with a reply in `replies`."""

    def __init__(self, root: Path, server):
        self.root, self.server = root, server
        self.wrong, self.replies = set(), {}
        server.reply = self._reply
        self.ok("init", "--mode", MODE, "--definition", DEFINITION, *self.model_flags)

    @property
    def model_flags(self):
        return ("--model", MODEL, "--api-base", self.server.url)

    @property
    def project(self):
        return open_project(self.root)

    @property
    def members(self):
        return load_members(self.project, MODE)

    @property
    def judged_ids(self):
        return [trace_id_in(prompt) for prompt in self.server.prompts]

    @property
    def prompt_path(self):
        return self.root / "prompts" / f"{JUDGE}.md"

    def cli(self, *arguments, stdin=""):
        return cli("--project", self.root, *arguments, stdin=stdin)

    def ok(self, *arguments):
        ran = self.cli(*arguments, "--json")
        assert ran.code == 0, ran.err
        return ran.json

    def refused(self, code, *arguments):
        """Asserts the refusal and that it names a command, and gives its message."""
        ran = self.cli(*arguments, "--json")
        assert (ran.code, ran.json.get("refused")) == (3, code), ran.out + ran.err
        assert "truerate " in ran.json["message"]
        return ran.json["message"]

    def sql(self, query):
        return [tuple(row.values()) for row in self.ok("sql", query)["rows"]]

    def status(self, judge=JUDGE):
        return self.ok("status")["judges"][judge]

    def add_traces(self, trace_ids, group=lambda _: None, same_as=lambda trace_id: trace_id):
        rows = []
        for trace_id in trace_ids:
            row = record(same_as(trace_id))
            messages = (Message("user", row["input"]), Message("assistant", row["output"]))
            trace = Trace(trace_id, messages, group=group(trace_id))
            rows.append(StoredTrace(**trace.to_row(), source="generated", imported_at=now()))
        self.project.store.append(TRACES, rows)

    def label(self, trace_ids, label=None, **details):
        details = {"mode": MODE, "reviewer": "first", "picked": "random"} | details
        labels = [NewLabel(trace_id=one, label=label or truth(one), **details) for one in trace_ids]
        return record_and_settle(self.project, labels)

    def add(self, prefix="a", fails=50, passes=50, group=lambda _: None, **details):
        trace_ids = ids(prefix, fails, passes)
        self.add_traces(trace_ids, group)
        self.label(trace_ids, **details)
        return trace_ids

    def within(self, split, label=None):
        return [m.trace_id for m in self.members.within(split) if label in (None, m.label)]

    def validate(self, fails=50, passes=50):
        self.add("a", fails, passes)
        self.ok("tune")
        return self.ok("final", "--yes")

    def production(self, fails, passes, prefix="live"):
        rows = map(record, ids(prefix, fails, passes))
        return write_jsonl(self.root / f"{prefix}.jsonl", rows)

    def set_judge(self, judge=JUDGE, **keys):
        edit_settings(self.root / "truerate.toml", {("judges", judge): keys})

    def add_to_prompt(self, text):
        self.prompt_path.write_text(f"{text}\n{self.prompt_path.read_text()}")

    def _reply(self, prompt):
        trace_id = trace_id_in(prompt)
        if trace_id in self.replies:
            return self.replies[trace_id]
        fails = (truth(trace_id) == "fail") != (trace_id in self.wrong)
        return verdict_reply("Fail" if fails else "Pass")
