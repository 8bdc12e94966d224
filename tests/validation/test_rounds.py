"""Tuning rounds: when one may run, and what it counts."""

import re

import pytest

from truerate.validation import rounds_as_of_today, rounds_of
from truerate.validation.tables import ROUNDS

from support.model_server import Response, server_error


def counts(share):
    return share["count"], share["total"]


def test_a_round_gives_both_numbers_with_counts_and_ranges(bench):
    bench.add(fails=40, passes=100)
    bench.ok("split")
    bench.wrong = {*bench.within("tuning", "fail")[:3], *bench.within("tuning", "pass")[:5]}
    tuned = bench.ok("tune")
    assert (counts(tuned["catches"]), counts(tuned["agrees"])) == ((15, 18), (40, 45))
    # Wilson's limits for 15 of 18.
    assert (tuned["catches"]["low"], tuned["catches"]["high"]) == pytest.approx(
        (0.608, 0.942), abs=0.001
    )
    text = bench.cli("agreement").out
    assert "Catches real failures: 15 of 18, 83.3% (95% range 60.8% to 94.2%)" in text
    assert "Agrees on good traces: 40 of 45, 88.9%" in text


def test_no_command_prints_accuracy_or_a_bare_rate_name(bench):
    bench.validate()
    commands = ["tune", "agreement", "disagreements", "status", "report"]
    text = "".join(bench.cli(name, *flag).out for name in commands for flag in ([], ["--json"]))
    assert not re.search(r"(?i)accuracy|\bTPR\b|\bTNR\b|% agreement", text)


def test_a_no_verdict_counts_against_the_judge_and_is_listed_with_its_reply(bench):
    bench.add(fails=40, passes=40)
    bench.ok("split")
    failed, good = bench.within("tuning", "fail")[0], bench.within("tuning", "pass")[0]
    bench.replies = {failed: "I need more.", good: Response('{"crit', finish_reason="length")}
    tuned = bench.ok("tune")
    assert (counts(tuned["catches"]), counts(tuned["agrees"])) == ((17, 18), (17, 18))
    assert tuned["no_verdict"] == 2
    listed = bench.ok("disagreements")["disagreements"]
    assert [(one["trace_id"], one["no_verdict"], one["raw"]) for one in listed] == [
        (failed, "unreadable", "I need more."),
        (good, "cut_off", '{"crit'),
    ]


def test_a_temporary_fault_leaves_no_round_until_the_third_run_makes_it_a_no_verdict(bench):
    bench.add(fails=20, passes=20)
    bench.ok("split")
    broken = bench.within("tuning")[0]
    bench.replies = {broken: server_error()}
    assert bench.cli("tune").code == 4
    assert bench.sql("FROM rounds") == bench.sql("FROM verdicts") == []
    bench.server.requests.clear()
    assert bench.cli("tune").code == 4
    # The last call checks that the endpoint still answers.
    assert [one == broken for one in bench.judged_ids] == [True] * 4 + [False]
    assert bench.ok("tune")["no_verdict"] == 1


def test_the_same_round_again_calls_nothing_and_is_not_a_new_round(bench):
    bench.add()
    first = bench.ok("tune")
    bench.server.requests.clear()
    assert bench.ok("tune") == first
    assert bench.server.requests == []


def test_each_round_says_what_changed(bench):
    bench.add(fails=20, passes=20)
    bench.ok("tune")
    original = bench.prompt_path.read_text()
    bench.add_to_prompt("Be strict.")
    bench.set_judge(params={"temperature": 0})
    assert bench.ok("tune")["changed"] == ["the prompt", "the parameters"]
    bench.add("b", fails=5, passes=5)
    assert bench.ok("tune")["changed"] == ["the labels"]
    bench.prompt_path.write_text(original)
    assert bench.ok("tune")["number"] == 4
    assert "Round 2: changed the prompt and the parameters" in bench.cli("report").out


def test_every_verdict_carries_its_version_and_its_traces_content(bench):
    bench.add(fails=20, passes=20)
    first = bench.ok("tune")["fingerprint"]
    bench.add_to_prompt("Be strict.")
    second = bench.ok("tune")["fingerprint"]
    rows = bench.sql(
        "SELECT fingerprint, count(*) FROM verdicts JOIN traces USING (trace_id, content_hash) "
        "GROUP BY 1"
    )
    assert dict(rows) == {first: 18, second: 18}


def test_agreement_follows_a_blind_relabel_without_a_call(bench):
    bench.add(fails=40, passes=40)
    bench.ok("tune")
    bench.server.requests.clear()
    bench.label(bench.within("tuning", "fail")[:2], "pass")
    now = bench.ok("agreement")
    assert (counts(now["catches"]), counts(now["agrees"])) == ((16, 16), (18, 20))
    assert bench.server.requests == []


def test_groups_that_err_together_widen_the_two_ranges(bench):
    bench.add(fails=100, passes=100, group=lambda one: one[:6] + str(int(one.split("-")[2]) // 5))
    bench.ok("split")
    members = bench.members
    missed = members.groups[members.group_of[bench.within("tuning", "fail")[0]]]
    bench.wrong = {member.trace_id for member in missed}
    catches = bench.ok("tune")["catches"]
    assert counts(catches) == (40, 45)
    assert catches["low"] < 0.65  # 0.765 for 45 independent traces


def test_a_round_stored_with_approximated_limits_is_the_same_round(bench):
    bench.add(fails=40, passes=40)
    bench.ok("tune")
    approximated = "catches_high - 0.001 AS catches_high, 1.001 AS good_design_effect"
    bench.project.store.rewrite(ROUNDS, f"* REPLACE ({approximated})", "true")
    bench.ok("tune")
    assert bench.sql("SELECT count(*) FROM rounds") == [(1,)]


def test_only_the_newest_ten_rounds_are_scored_again(bench):
    bench.add(fails=20, passes=20)
    bench.ok("tune")
    (first,) = rounds_of(bench.project, "wrong")
    stale = first.model_copy(update={"caught": 0})
    caught = [one.caught for one in rounds_as_of_today(bench.project, [stale] * 12)]
    assert caught == [0] * 2 + [first.failures] * 10
