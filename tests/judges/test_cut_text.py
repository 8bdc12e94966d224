"""Text that LiteLLM's spend log cut is not judged as if it were whole."""

import pytest

from support.projects import ids, record, write_jsonl

CUT = "It... (litellm_truncated skipped 900 chars. Truncation is a DB storage safeguard.) ...comes."


def spend_log(path, cut_answers):
    """Every system prompt is cut too, which matters only to a judge that sees it."""
    rows = []
    for place, trace_id in enumerate(ids("live", 20, 80)):
        row = record(trace_id)
        asked = [{"role": "system", "content": CUT}, {"role": "user", "content": row["input"]}]
        said = {"role": "assistant", "content": CUT if place < cut_answers else row["output"]}
        rows.append(
            {"request_id": trace_id, "startTime": "2026-03-01 09:00:00", "call_type": "completion"}
            | {"proxy_server_request": {"messages": asked}}
            | {"response": {"choices": [{"message": said}]}}
        )
    return write_jsonl(path, rows)


@pytest.fixture
def validated(bench):
    bench.validate()
    return bench


def test_a_cut_answer_stays_in_the_sample_with_no_verdict(validated, tmp_path):
    found = validated.ok("estimate", "--traces", spend_log(tmp_path / "spend.jsonl", 5))
    assert (found["sampled"], found["flagged"], found["no_verdict"]) == (100, 15, 5)
    assert not any("litellm_truncated" in prompt for prompt in validated.server.prompts)
    reasons = "SELECT DISTINCT no_verdict FROM verdicts WHERE verdict IS NULL"
    assert validated.sql(reasons) == [("cut_in_log",)]


def test_many_cut_answers_give_no_rate(validated, tmp_path):
    log = spend_log(tmp_path / "spend.jsonl", 20)
    validated.refused("too_many_no_verdicts", "estimate", "--traces", log)
