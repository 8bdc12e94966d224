"""--verdict-pattern says where a reply keeps its verdict."""

import pytest

import truerate

from support.projects import MODE, cli, ids, record, truth, write_jsonl

PATTERN = r"Output \((\w)\) is better"
WORDS = ("--pass-word", "a", "--fail-word", "b")
REPLIES = {
    "It is short. Therefore, Output (a) is better.": "pass",
    "Output (B) is better. It is long.\nSo Output (b) is better.": "fail",
    "<think>Output (a) is better</think>Output (b) is better.": "fail",
    "Output (b) is better. Therefore, Output (a) is better.": None,
    "<think>Output (a) is better, or": None,
    "Output (c) is better.": None,
    'Both are good. {"result": "Pass"}': None,
}


def prose(trace_id):
    return f"Therefore, Output ({'b' if truth(trace_id) == 'fail' else 'a'}) is better."


def verdicts(bench):
    return dict(bench.sql("SELECT DISTINCT raw, verdict FROM verdicts"))


def test_a_pattern_reads_one_verdict_or_none(bench):
    every = bench.add(fails=20, passes=20)
    bench.ok("split")
    bench.replies = {one: prose(one) for one in every}
    bench.replies |= zip(bench.within("tuning"), REPLIES, strict=False)
    bench.set_judge(verdict_pattern=PATTERN, pass_words=["a"], fail_words=["b"])
    bench.ok("tune")
    assert verdicts(bench).items() >= REPLIES.items()


def test_another_pattern_is_another_version_and_makes_no_call(bench):
    bench.replies = {one: prose(one) for one in bench.add(fails=20, passes=20)}
    bench.set_judge(verdict_pattern=r"Answer (\w)", pass_words=["a"], fail_words=["b"])
    first, calls = bench.ok("tune"), len(bench.server.prompts)
    bench.set_judge(verdict_pattern=PATTERN)
    second = bench.ok("tune")
    assert (first["catches"]["rate"], second["catches"]["rate"]) == (0, 1)
    assert (second["no_verdict"], len(bench.server.prompts)) == (0, calls)
    assert bench.ok("compare")["changed"] == ["the verdict pattern"]


def test_a_pattern_may_find_a_score(bench):
    every = bench.add(fails=20, passes=20)
    bench.replies = {one: f"Of 10, I give {2 if truth(one) == 'fail' else 7}." for one in every}
    bench.set_judge(verdict_pattern=r"I give (\d+)", fail_below=5)
    bench.ok("tune")
    found = bench.sql("SELECT DISTINCT score, verdict FROM verdicts ORDER BY 1")
    assert found == [(2, "fail"), (7, "pass")]


def test_a_recorded_judge_reads_its_replies_by_the_pattern(bench):
    rows = [record(one, label=truth(one), reply_text=prose(one)) for one in ids("a", 20, 20)]
    bench.ok("import", write_jsonl(bench.root / "rows.jsonl", rows), "--label", "label")
    recorded = ("--verdict-field", "reply_text", "--model-version", "1", *WORDS)
    bench.ok("init", "--mode", MODE, "--judge", "old", *recorded, "--verdict-pattern", "Is (a|b)")
    assert "verdict_pattern finds no verdict" in bench.cli("tune", "old").err
    bench.set_judge("old", verdict_pattern=PATTERN)
    found = bench.ok("tune", "old")
    assert (found["catches"]["rate"], found["agrees"]["rate"]) == (1, 1)


def test_check_reads_recorded_replies_by_the_pattern():
    rows = [{"human": label, "raw": reply} for label in ("pass", "fail") for reply in REPLIES]
    words = {
        "label": "human",
        "verdict": "raw",
        "verdict_fail_value": "b",
        "verdict_pass_value": "a",
    }
    found = truerate.check(rows, verdict_pattern=PATTERN, **words)
    assert (found.catches.count, found.agrees.count, found.no_verdict) == (2, 1, 8)
    with pytest.raises(truerate.BadInput, match="finds no one verdict in most"):
        truerate.check(rows, verdict_pattern="Answer (a|b)", **words)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("Output (a", "no regular expression"), ("better", "has 0 groups"), ("(a)|(b)", "has 2")],
)
def test_a_bad_pattern_is_refused(bench, pattern, cause):
    given = ("--verdict-pattern", pattern)
    added = bench.cli("init", "--mode", MODE, "--judge", "new", *bench.model_flags, *given)
    checked = cli("check", "any.csv", "--label", "a", "--verdict", "b", *given)
    assert [(ran.code, cause in ran.err) for ran in (added, checked)] == [(2, True)] * 2
    assert "new" not in bench.project.settings.judges


def test_a_pattern_is_refused_where_one_pasted_reply_answers_many_traces(bench):
    pasted = ("--judge", "chat", "--model", "chat-2025-01-01", "--paste")
    ran = bench.cli("init", "--mode", MODE, *pasted, "--verdict-pattern", "(Fail)")
    assert ran.code == 2 and "verdict_pattern reads the reply to one trace" in ran.err
