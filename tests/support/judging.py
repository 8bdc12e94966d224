"""Small judges and traces for the tests of model calls."""

import json
import re

from truerate.judges import build_version, starter_prompt
from truerate.models import CallOptions
from truerate.settings import JudgeSettings
from truerate.traces import Message, Trace

from support.model_server import verdict_reply

MODEL = "openai/gpt-4o-mini-2024-07-18"

BUDGET = "test"


def make_version(prompt=None, examples=(), definition="The answer is wrong.", **settings):
    judge = JudgeSettings(**{"mode": "m", "model": MODEL, "prompt": "prompts/m.md"} | settings)
    return build_version(
        judge,
        definition=definition,
        user_word="customer",
        prompt=starter_prompt() if prompt is None else prompt,
        examples=examples,
    )


def make_trace(answer, question="Why?", id="t", **fields):
    return Trace(id, (Message("user", question), Message("assistant", answer)), fields=fields)


def make_traces(count):
    """Every third one fails."""
    return [make_trace(f"{'good' if n % 3 else 'bad'}-{n}.", id=f"t{n}") for n in range(count)]


def truth(traces):
    return {t.id: "fail" if t.messages[1].text.startswith("bad") else "pass" for t in traces}


def entries(prompt):
    found = re.findall(r'<trace id="(\w+)">(.*?)</trace>', prompt, re.DOTALL)
    return [{"id": id, "critique": "Checked.", "result": _result(text)} for id, text in found]


def sound_judge(prompt):
    if batch := entries(prompt):
        return json.dumps({"verdicts": batch})
    return verdict_reply(_result(prompt))


def _result(text):
    return "Fail" if "bad-" in text else "Pass"


def judge_all(version, traces, folder, server=None, into=None, **options):
    """The verdicts by trace id. `into` keeps those that came before an error."""
    verdicts = {} if into is None else into
    options = CallOptions(folder, api_base=server and server.url, budget_id=BUDGET, **options)
    for verdict in version.verdicts(lambda: traces, options, "Judging"):
        assert verdict.trace_id not in verdicts
        verdicts[verdict.trace_id] = verdict
    return verdicts


def outcomes(verdicts):
    return {id: verdict.verdict or verdict.no_verdict for id, verdict in verdicts.items()}
