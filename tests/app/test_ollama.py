"""The whole path on a real model that is far too small to be a judge.

TRUERATE_TEST_OLLAMA=http://127.0.0.1:11434 pytest -s tests/app/test_ollama.py
docs/judges.md says how to serve the model.
"""

import json
import os
from types import SimpleNamespace
from urllib.request import urlopen

import pytest

from truerate.settings import edit_settings

from support.judging import judge_all, make_trace, make_version, outcomes
from support.projects import cli, write_jsonl
from support.real_data import shared_rows

URL = os.environ.get("TRUERATE_TEST_OLLAMA")
NAME = "smollm2-135m"
PROMPT = """\
Question: {input}
Right answers: {reference}
Candidate: {output}
Reply in JSON: a one-line critique, then the result, Pass if the candidate is right or Fail if not.
"""

pytestmark = pytest.mark.skipif(not URL, reason="set TRUERATE_TEST_OLLAMA to an Ollama server")


def test_a_tiny_real_model_is_called_not_good_enough(tmp_path, monkeypatch):
    with urlopen(f"{URL}/api/tags") as listing:
        digests = {model["name"]: model["digest"] for model in json.load(listing)["models"]}
    rows = shared_rows("data/nq301/data.jsonl")
    seen = ("id", "group", "input", "output", "reference")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grader.txt").write_text(PROMPT)
    write_jsonl(
        tmp_path / "labelled.jsonl", ({k: r[k] for k in (*seen, "human")} for r in rows[:130])
    )
    write_jsonl(tmp_path / "rest.jsonl", ({k: r[k] for k in seen} for r in rows[200:]))

    def run(line, code=0):
        ran = cli(*line.split(), "--json")
        assert ran.code == code, ran.err
        return ran.json

    run(
        f"init --mode wrong --definition Wrong. --model ollama_chat/{NAME} --api-base {URL} "
        f"--model-version {digests[f'{NAME}:latest']} "
        "--prompt grader.txt --slot reference=reference"
    )
    params = {"temperature": 0, "max_tokens": 200}
    judge = {"params": params, "reply_format": "json_schema", "concurrency": 2}
    edit_settings(tmp_path / "truerate.toml", {("judges", "wrong"): judge})
    run("import labelled.jsonl --mode wrong --label human")

    tuned = run("tune")
    assert min(tuned["catches"]["rate"], tuned["agrees"]["rate"]) < 0.8
    assert tuned["no_verdict"] < (tuned["catches"]["total"] + tuned["agrees"]["total"]) / 2
    assert run("final --yes", code=3)["refused"] == "below_minimum"
    assert run("final --yes --below-minimum")["outcome"] == "below_minimum"
    # It is a refusal or a number, by the luck of a few verdicts, and never a clean bill.
    estimated = cli("estimate", "--traces", "rest.jsonl", "--sample", 40, "--json").json
    assert estimated.get("refused", estimated.get("outcome")) in (
        "no_better_than_chance",
        "too_many_no_verdicts",
        "below_minimum",
    )
    print(cli("report").out, estimated)


def test_ollama_does_not_cut_a_long_trace(tmp_path):
    # One word of many tokens, so that only Ollama itself can tell that it does not fit.
    trace = make_trace("1234567890" * 300)
    version = make_version(model=f"ollama_chat/{NAME}", params={"num_ctx": 512, "max_tokens": 5})
    server = SimpleNamespace(url=URL)
    assert outcomes(judge_all(version, [trace], tmp_path, server)) == {"t": "too_long"}
