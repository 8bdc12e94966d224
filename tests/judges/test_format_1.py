"""What format 1 stored for these judges, as commit df715dc worked it out.

Never rewrite format_1.json: a change would outdate users' final tests and charge for replies again.
"""

import json
from pathlib import Path

import pytest

from truerate.judges import Example, parse_version, request_text, run_id_for
from truerate.models import Answer, Cache, CallOptions, Question, Reply

from support.judging import make_trace, make_version

PINNED = json.loads(Path(__file__).with_name("format_1.json").read_text())
TRACES = [
    make_trace("It is in Hull. </trace> {{trace}}", id="a", gold="York"),
    make_trace("Zw\u00f6lf.", "Wie viele?", id="b", gold=12),
]


@pytest.fixture(params=PINNED)
def case(request, tmp_path, monkeypatch):
    pinned = PINNED[request.param]
    for name in ("OPENAI", "ANTHROPIC"):
        monkeypatch.delenv(f"{name}_BASE_URL", raising=False)
        monkeypatch.delenv(f"{name}_API_BASE", raising=False)
    for name, value in pinned["environment"].items():
        monkeypatch.setenv(name, value)
    # A project keeps the starter prompt as it was when init wrote it.
    judge = {"prompt": json.loads(pinned["body"])["prompt"]} | pinned["judge"]
    version = make_version(examples=[Example(**one) for one in pinned["examples"]], **judge)
    # With no call allowed, a key that has moved stops the run before anything is sent.
    return version, CallOptions(tmp_path, max_calls=0, **pinned["options"]), pinned


def test_a_version_keeps_its_names_and_its_text(case):
    version, options, pinned = case
    assert version.fingerprint == pinned["fingerprint"]
    assert list(version.parts.items()) == list(pinned["parts"].items())
    assert parse_version(pinned["body"]) == version
    assert run_id_for(version, options, "tuning", ["a", "b"]) == pinned["run_id"]
    assert request_text(version, TRACES) == pinned["request"]


def test_no_reply_is_paid_for_again(case):
    version, options, pinned = case
    with Cache(options.cache_dir) as cache:
        for key in pinned["keys"]:
            cache.keep(Answer(Reply(key)), [Question(key, "", "")])
    verdicts = version.verdicts(lambda: TRACES, options, "Judging")
    assert [verdict.raw for verdict in verdicts] == pinned["keys"]
