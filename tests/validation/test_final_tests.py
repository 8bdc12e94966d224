"""A final test runs once, and describes only the version that it measured."""

import json
import shutil
import subprocess

import pytest

from support.model_server import Response, server_error, verdict_reply
from support.projects import TRUERATE


def interrupt_final_test(bench):
    bench.add()
    bench.ok("tune")
    stuck = bench.within("test")[0]
    bench.replies = {stuck: server_error()}
    assert bench.cli("final", "--yes").code == 4
    bench.replies = {}
    return stuck


def test_it_needs_a_confirmation_that_says_what_it_spends(bench):
    bench.add()
    bench.ok("tune")
    assert "20 fail and 20 pass" in bench.refused("not_confirmed", "final")
    assert set(bench.judged_ids) == set(bench.within("tuning"))
    assert bench.ok("final", "--yes")["outcome"] == "validated"


def test_it_needs_a_round_of_this_very_version(bench):
    bench.add()
    bench.refused("no_round", "final", "--yes")
    bench.ok("tune")
    bench.add_to_prompt("Be strict.")
    bench.refused("no_round", "final", "--yes")


def test_exactly_eighty_percent_is_below_the_minimum_and_the_override_is_recorded(bench):
    bench.add(fails=44, passes=44)
    bench.ok("split")
    bench.wrong = set(bench.within("tuning", "fail")[:4])
    assert bench.ok("tune")["catches"]["rate"] == 0.8
    bench.refused("below_minimum", "final", "--yes")
    bench.ok("final", "--yes", "--below-minimum")
    assert bench.sql("SELECT below_minimum_allowed FROM final_tests") == [(True,)]


@pytest.mark.parametrize("model", ["openai/gpt-4o", "openai/judge-latest"])
def test_a_floating_model_is_refused_until_model_version_pins_it(bench, model):
    bench.add(fails=20, passes=20)
    bench.set_judge(model=model)
    bench.ok("tune")
    bench.refused("model_not_pinned", "final", "--yes")
    bench.set_judge(model_version="sha256:0123456789abcdef")
    paid = len(bench.server.requests)
    bench.ok("tune")
    assert len(bench.server.requests) == paid
    assert bench.ok("final", "--yes")["reported_models"] == [model.removeprefix("openai/")]


@pytest.mark.parametrize(
    ("model", "rounds_paid"), [("openai/judge-latest", 2), ("openai/judge", 3)]
)
def test_a_model_version_that_marks_a_change_asks_again(bench, model, rounds_paid):
    bench.add(fails=20, passes=20)
    bench.set_judge(model=model)
    bench.ok("tune")
    one_round = len(bench.server.requests)
    for pin in ("1", "2"):
        bench.set_judge(model_version=pin)
        bench.ok("tune")
    assert len(bench.server.requests) == rounds_paid * one_round


def test_a_small_test_is_refused_unspent_and_says_what_is_missing(bench):
    bench.add(fails=20, passes=50)
    bench.ok("tune")
    bench.label(bench.within("test", "fail")[:2], "pass")
    assert "2 more fail labels" in bench.refused("test_too_small", "final", "--yes")
    bench.add("b", fails=2, passes=0)
    test = bench.ok("final", "--yes")
    assert any("one miss moves" in warning for warning in test["warnings"])


def test_no_second_judge_renamed_judge_or_new_version_can_spend_it_again(bench):
    bench.validate()
    bench.refused("test_spent", "final", "--yes")
    bench.ok("init", "--mode", "wrong", "--judge", "second", *bench.model_flags)
    bench.add_to_prompt("Be strict.")
    settings = bench.root / "truerate.toml"
    settings.write_text(settings.read_text().replace("[judges.wrong]", "[judges.renamed]"))
    for judge in ("second", "renamed"):
        bench.ok("tune", judge)
        bench.refused("test_spent", "final", judge, "--yes", "--below-minimum")
    assert len(bench.sql("FROM final_tests")) == 1


def test_deleting_the_data_and_importing_again_cannot_spend_it_again(bench):
    bench.validate()
    shutil.rmtree(bench.root / "data")
    bench.add()
    bench.add_to_prompt("Be strict.")
    bench.ok("tune")
    assert "truerate.lock" in bench.refused("test_spent", "final", "--yes")


def test_two_racing_processes_spend_it_once(bench):
    bench.add()
    bench.ok("tune")
    bench.replies = dict.fromkeys(bench.within("test"), Response(verdict_reply("Pass"), delay=0.2))
    bench.server.requests.clear()
    command = [*TRUERATE, "final", "--yes", "--project", bench.root]
    racers = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert sorted(racer.wait() for racer in racers) == [0, 3]
    assert sorted(bench.judged_ids) == bench.within("test")
    assert len(bench.sql("FROM final_tests")) == 1


def test_an_interrupted_test_shows_nothing_and_resumes_for_that_version_only(bench):
    stuck = interrupt_final_test(bench)
    assert bench.sql("SELECT DISTINCT purpose FROM verdicts") == [("tuning",)]
    assert bench.status()["final_test"] is None
    assert "unfinished" in bench.status()["next_step"]
    original = bench.prompt_path.read_text()
    bench.add_to_prompt("Be strict.")
    bench.ok("tune")
    bench.refused("test_claimed", "final", "--yes")
    bench.prompt_path.write_text(original)
    bench.server.requests.clear()
    assert bench.ok("final")["catches"]["total"] == 20
    assert bench.judged_ids == [stuck]


def test_labels_given_during_a_test_do_not_join_it(bench):
    interrupt_final_test(bench)
    added = bench.add("b", fails=5, passes=5)
    bench.ok("split")
    assert bench.ok("final")["catches"]["total"] == 20
    assert bench.within("reserve") == added


def test_abandoning_frees_an_unfinished_test_but_never_a_finished_one(bench):
    bench.refused("no_claim", "final", "--abandon")
    interrupt_final_test(bench)
    bench.ok("final", "--abandon")
    bench.add_to_prompt("Be strict.")
    bench.ok("tune")
    bench.refused("not_confirmed", "final")
    bench.ok("final", "--yes")
    bench.refused("test_spent", "final", "--abandon")


@pytest.mark.parametrize(
    ("fails", "misses", "outcome", "warned"),
    [
        (50, 1, "validated", False),
        (50, 3, "validated", True),  # 100% to 85%, which chance explains on 20 traces
        (50, 4, "below_minimum", True),
        (150, 6, "validated", True),  # beyond chance, but exactly 10 points
        (150, 8, "overfit", True),
    ],
)
def test_the_outcome(bench, fails, misses, outcome, warned):
    bench.add(fails=fails, passes=30)
    bench.ok("tune")
    bench.wrong = set(bench.within("test", "fail")[:misses])
    test = bench.ok("final", "--yes")
    assert (test["outcome"], bool(test["warnings"])) == (outcome, warned)
    assert bench.status()["state"] == outcome


def test_the_lock_file_has_the_result_and_no_trace(bench):
    test = bench.validate()
    text = (bench.root / "truerate.lock").read_text()
    (locked,) = json.loads(text)["final_tests"]
    assert (locked["test"]["fingerprint"], locked["test"]["caught"]) == (test["fingerprint"], 20)
    assert "parcel" not in text
    assert "a-fail" not in text


@pytest.mark.parametrize(
    ("old", "new", "what"),
    [
        ("factually", "plainly", "the definition"),
        ("2025-01-01", "2025-02-02", "the model"),
        ('mode = "wrong"', 'mode = "wrong"\nbatch = 5', "the batch size"),
        ('mode = "wrong"', 'mode = "wrong"\nparams = { seed = 1 }', "the parameters"),
    ],
)
def test_a_changed_judge_is_out_of_date_until_the_change_is_undone(bench, old, new, what):
    bench.validate(20, 20)
    settings = bench.root / "truerate.toml"
    original = settings.read_text()
    settings.write_text(original.replace(old, new))
    assert (bench.status()["state"], bench.status()["changed"]) == ("out_of_date", [what])
    settings.write_text(original.replace('mode = "wrong"', 'mode = "wrong"\nconcurrency = 2'))
    assert bench.status()["state"] == "validated"


def test_a_changed_test_label_is_accepted_never_rescored_and_can_be_undone(bench):
    bench.validate()
    changed = bench.within("test", "fail")[0]
    bench.label([changed], "pass")
    assert f"1 test label ({changed}) changed" in bench.refused("out_of_date", "estimate")
    assert bench.sql("SELECT caught, failures FROM final_tests") == [(20, 20)]
    bench.label([changed], "fail")
    assert bench.status()["state"] == "validated"


def test_validation_belongs_to_the_version_and_not_its_name(bench):
    bench.validate()
    settings = bench.root / "truerate.toml"
    settings.write_text(settings.read_text().replace("[judges.wrong]", "[judges.renamed]"))
    assert bench.status("renamed")["state"] == "validated"


def test_new_labels_wait_sealed_in_the_reserve_unless_given_for_tuning(bench):
    bench.validate()
    reserve = bench.add("b", fails=4, passes=4)
    given = bench.add("c", fails=2, passes=2, for_tuning=True)
    bench.server.requests.clear()
    bench.ok("tune")
    assert (bench.within("reserve"), sorted(bench.judged_ids)) == (reserve, given)
    assert bench.status()["state"] == "validated"


def test_fresh_needs_a_spent_test_and_thirty_labels_with_eight_of_each(bench):
    bench.add()
    bench.refused("test_not_spent", "fresh")
    bench.ok("tune")
    bench.ok("final", "--yes")
    bench.add("b", fails=7, passes=21)
    assert "Label 2 new traces" in bench.refused("reserve_too_small", "fresh")
    bench.add("c", fails=0, passes=10)
    assert "1 more fail label" in bench.refused("reserve_too_small", "fresh")


def test_fresh_makes_the_reserve_the_test_and_validation_outlives_it(bench):
    bench.validate()
    tuning, spent = bench.within("tuning"), bench.within("test")
    reserve = bench.add("b", fails=10, passes=20)
    bench.ok("fresh", "wrong")
    assert (bench.within("test"), bench.within("tuning")) == (
        sorted(reserve),
        sorted(tuning + spent),
    )
    assert bench.status()["state"] == "validated"
    bench.add_to_prompt("Be strict.")
    bench.ok("tune")
    test = bench.ok("final", "--yes")
    assert (test["test_set"], test["catches"]["total"], test["agrees"]["total"]) == (2, 10, 20)


def test_traces_forgotten_before_they_are_judged_do_not_count_against_the_judge(bench):
    bench.add()
    bench.ok("tune")
    assert bench.cli("final", "--yes", "--max-calls", 3).code == 4
    bench.ok("forget", *bench.within("test", "fail")[:6], "--yes")
    found = bench.ok("final")
    assert (found["catches"]["count"], found["catches"]["total"]) == (14, 14)
    assert (found["no_verdict"], found["outcome"]) == (0, "validated")


def test_a_claimed_test_that_is_mostly_forgotten_is_not_spent(bench):
    bench.add()
    bench.ok("tune")
    assert bench.cli("final", "--yes", "--max-calls", 3).code == 4
    bench.ok("forget", *bench.within("test", "fail"), "--yes")
    assert "--abandon" in bench.refused("test_too_small", "final")
    assert bench.ok("final", "--abandon")["abandoned"]


def test_a_round_that_corrected_labels_put_under_the_minimum_does_not_open_the_test(bench):
    bench.add()
    bench.ok("tune")
    bench.label(bench.within("tuning", "pass")[:12], "fail")
    assert "today's labels" in bench.cli("agreement").out
    assert "Labels have changed" in bench.refused("no_round", "final", "--yes")
