import pytest

from truerate.labels import Queue, queued_traces

from support.projects import MODE, ids, record, truth, write_jsonl


@pytest.fixture
def split(bench):
    bench.add(fails=30, passes=30)
    bench.ok("split")
    return bench.within("tuning", "fail"), bench.within("tuning", "pass")


def next_round(bench, wrong):
    bench.wrong = set(wrong)
    bench.add_to_prompt("Take care.")
    return bench.ok("tune")["next_move"]["move"]


def test_each_round_gets_the_move_that_its_numbers_call_for(bench, split):
    fails, passes = split
    assert next_round(bench, fails[:6] + passes[:6]) == "stronger_model_or_split"
    assert next_round(bench, fails[:6]) == "spell_out_failures"
    assert next_round(bench, passes[:5]) == "say_what_does_not_count"
    assert next_round(bench, fails[:2]) == "accept_or_go_on"
    assert next_round(bench, fails[:4]) == "spell_out_failures"
    assert next_round(bench, fails[1:3]) == "stop_rewording"
    assert next_round(bench, []) == "final_test"
    bench.set_judge(params={"temperature": 0})
    bench.replies = dict.fromkeys(fails[:6], "Hmm.")
    assert next_round(bench, []) == "mend_replies"


def test_errors_are_said_to_bunch_only_beyond_chance(bench):
    names = ids("a", 60, 60)
    sms, web = names[::4], [name for place, name in enumerate(names) if place % 4]
    rows = [
        record(one, label=truth(one), meta={"channel": "sms" if one in sms else "web"}, n=place % 3)
        for place, one in enumerate(names)
    ]
    bench.ok("import", write_jsonl(bench.root / "rows.jsonl", rows), "--label", "label")
    bench.wrong = set(sms)
    bunch = bench.ok("tune")["next_move"]["bunch"]
    assert (bunch["field"], bunch["value"], bunch["other_errors"]) == ("meta.channel", "sms", 0)
    bench.wrong = {*sms[::5], *web[::5]}
    bench.add_to_prompt("Take care.")
    assert bench.ok("tune")["next_move"]["bunch"] is None


def test_a_cause_gets_its_remedy_and_a_doubted_label_a_second_look(bench, split):
    missed, flagged = split[0][0], split[1][0]
    bench.wrong = {missed, flagged}
    bench.ok("tune")
    assert (
        "`inputs`"
        in bench.ok("disagreements", "--trace", missed, "--cause", "missing-input")["remedy"]
    )
    assert bench.cli("disagreements", "--trace", split[0][1], "--cause", "unreadable").code == 2
    assert "--queue recheck" in bench.cli("disagreements", "--review", stdin="9\n2\n").out
    causes = {one["trace_id"]: one["cause"] for one in bench.ok("disagreements")["disagreements"]}
    assert causes == {missed: "missing-input", flagged: "wrong-label"}
    assert bench.members.by_id[flagged].label == "pass"
    assert flagged in bench.cli("label", "--queue", "recheck", stdin="f\n").err
    assert queued_traces(bench.project, MODE, Queue.RECHECK, 9) == []
    assert bench.members.by_id[flagged].relabelled


def test_compare_gives_what_was_fixed_and_broken_and_the_prompt_diff(bench, split):
    fails, passes = split
    next_round(bench, fails[:7])
    bench.refused("no_round", "compare")
    next_round(bench, passes[:1])
    found = bench.ok("compare")
    assert found["catches"] == {"fixed": sorted(fails[:7]), "broken": [], "p": 2 / 2**7}
    assert found["agrees"] == {"fixed": [], "broken": passes[:1], "p": 1}
    assert "+Take care." in found["prompt_diff"]
    assert bench.ok("compare", "wrong:2", "1")["catches"]["broken"] == sorted(fails[:7])
    assert bench.cli("compare", "wrong:x").code == 2

    bench.wrong = set()
    other = bench.ok("compare", "--model", "openai/gpt-4o-mini-2024-07-18")
    assert other["agrees"]["fixed"] == passes[:1] and other["changed"] == ["the model"]
    assert other["first"]["cost_per_thousand"] is None and other["second"]["cost_per_thousand"] > 0
    assert bench.sql("SELECT count(*) FROM rounds") == [(2,)]


def test_repeats_go_past_the_cache_every_time(bench, split):
    traces = len(split[0] + split[1])
    first = bench.ok("tune")
    bench.wrong = set(split[0][:3])
    again = bench.ok("tune", "--repeat", 2)
    assert again["catches"] == first["catches"]
    flips = again["flips"]
    assert (flips["verdicts"]["count"], flips["verdicts"]["total"]) == (6, 2 * traces)
    assert flips["unsteady_traces"] == 3
    bench.ok("tune", "--repeat", 1)
    assert len(bench.server.requests) == 4 * traces


def test_reviewers_agreement_rests_on_their_first_words(bench):
    names = bench.add(fails=10, passes=10)
    bench.label(names[2:], reviewer="second")
    bench.label(names[:2], "pass", reviewer="second")
    bench.label(names[:2], "fail", reviewer="second", resolves=True)
    (pair,) = bench.ok("agreement")["reviewers"]
    assert (pair["catches"]["count"], pair["agrees"]["count"]) == (8, 10)
    assert pair["kappa"]["value"] == pytest.approx(0.8)
    assert bench.ok("agreement")["all_reviewers"]["unanimous"] == 18
