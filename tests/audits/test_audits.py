import json

import pytest

from truerate import audited_rate
from truerate.audits import AUDITS
from truerate.labels import Queue, queued_traces
from truerate.validation import FINAL_TESTS

from support.projects import JUDGE, MODE, ids, truth, write_jsonl


def queue(bench, which=Queue.AUDIT):
    return [one.trace_id for one in queued_traces(bench.project, MODE, which, 1000)]


def drawn(bench, *options, fails=30, passes=170, labels=60):
    file = bench.production(fails, passes)
    return bench.ok("audit", "--traces", file, "--labels", labels, *options)


def test_an_audit_needs_no_final_test_and_its_rate_is_the_weighted_mean(bench):
    bench.wrong = {*ids("live", 3, 20)}
    assert drawn(bench)["rate"] is None
    draws = bench.sql("SELECT trace_id, chance FROM audit_draws ORDER BY position")
    assert queue(bench) == [trace_id for trace_id, _ in draws]
    assert sum(1 / chance for _, chance in draws) == pytest.approx(200)
    bench.label(queue(bench))
    found = bench.ok("audit")
    failures = {one: 1 / chance for one, chance in draws if truth(one) == "fail"}
    caught = sum(weight for one, weight in failures.items() if one not in bench.wrong)
    assert found["rate"] == pytest.approx(sum(failures.values()) / 200)
    assert found["catches"]["rate"] == pytest.approx(caught / sum(failures.values()))
    assert found["low"] < 0.15 < found["high"]
    assert found["drift"] == "not_checked"
    assert bench.sql("SELECT rate, labelled FROM audits") == [(found["rate"], 60)]


def test_asking_again_draws_nothing_new_and_asking_for_more_keeps_the_labels(bench):
    first = drawn(bench)
    bench.label(queue(bench))
    assert bench.ok("audit", "--labels", 60)["audit_id"] == first["audit_id"]
    assert bench.ok("audit", "--labels", 90)["to_label"] == len(queue(bench)) == 30
    assert len(bench.server.requests) == 200


def test_a_part_finished_audit_counts_up_to_its_last_label_and_covers_skips(bench):
    drawn(bench)
    order = queue(bench)
    keys = ["s" if place in (3, 7) else truth(one)[0] for place, one in enumerate(order[:20])]
    session = bench.cli("label", "--queue", "audit", stdin="\n".join(keys) + "\n")
    assert "Checked." not in session.err and "flagged" not in session.err
    found = bench.ok("audit")
    assert (found["labelled"], found["skipped"], found["to_label"]) == (18, 2, 42)
    no_skips = audited_rate((s["size"], s["labelled"], s["failures"]) for s in found["strata"])
    assert found["high"] > no_skips.high
    assert "label --queue audit" in bench.status()["next_step"]


def test_an_audits_labels_never_enter_a_test_however_they_arrive(bench):
    bench.add()
    drawn(bench)
    audited = queue(bench)
    assert queue(bench, Queue.NEW) == []
    rows = [{"id": one, "label": truth(one)} for one in audited]
    bench.ok("import", write_jsonl(bench.root / "sheet.jsonl", rows), "--label", "label")
    tuned = bench.ok("tune")
    assert set(audited) <= set(bench.within("tuning"))
    assert tuned["apart_failures"] + tuned["apart_good"] == 60


def test_a_log_that_reuses_an_id_does_not_borrow_that_ids_label(bench):
    bench.add_traces(["live-fail-0"], same_as=lambda _: "other-pass-0")
    bench.label(["live-fail-0"], "pass")
    drawn(bench, fails=5, passes=5)
    (renamed,) = [one for one in queue(bench) if one.startswith("live-fail-0~")]
    bench.label(queue(bench))
    assert bench.ok("audit")["rate"] == 0.5
    assert bench.members.by_id[renamed].label == "fail"


def test_confidence_and_a_second_judge_cut_finer_strata(bench):
    for number, one in enumerate(ids("live", 30, 170)):
        said = {"critique": "", "result": truth(one), "confidence": 0.6 + number % 5 / 10}
        bench.replies[one] = json.dumps(said)
    found = drawn(bench)
    assert found["signals"] == ["confidence"] and len(found["strata"]) > 2
    bench.replies.clear()
    bench.wrong = {*ids("live", 0, 40)}
    bench.add_to_prompt("Be strict.")
    assert drawn(bench)["signals"] == ["votes"]


def test_no_verdicts_are_a_stratum_of_their_own(bench):
    bench.replies = dict.fromkeys(ids("live", 10, 0), "Hmm.")
    drawn(bench, labels=200)
    bench.label(queue(bench))
    found = bench.ok("audit")
    assert (found["rate"], found["catches"]["rate"]) == pytest.approx((0.15, 20 / 30))


def test_the_audit_is_its_samples_headline_and_corrects_later_ones(bench):
    bench.validate()
    bench.wrong = {*ids("live", 2, 8), *ids("next", 2, 8)}
    file, later = bench.production(30, 170), bench.production(45, 155, "next")
    bench.ok("estimate", "--traces", file)
    before = bench.ok("estimate", "--traces", later)
    bench.ok("audit", "--traces", file, "--labels", 150)
    bench.label(queue(bench))
    audit = bench.ok("audit")
    assert audit["drift"] == "no_drift_detected"
    again = bench.ok("estimate", "--traces", file)
    assert (again["basis"], again["rate"]) == ("own_audit", audit["rate"])
    assert set(bench.sql("SELECT rate FROM estimates WHERE source = 'live.jsonl'")) == {
        (audit["rate"],)
    }
    after = bench.ok("estimate", "--traces", later)
    assert (after["basis"], after["audit_ids"]) == ("recent_audits", [audit["audit_id"]])
    assert after["low"] < 45 / 200 < after["high"]
    assert after["high"] - after["low"] < before["high"] - before["low"]
    assert "error rates from the audit of" in bench.cli("estimate", "--traces", later).out


def test_drift_fails_the_gate_until_a_fresh_final_test(bench):
    bench.validate()
    bench.wrong = {*ids("live", 0, 90)}
    drawn(bench, labels=100)
    bench.label(queue(bench))
    assert bench.ok("audit")["drift"] == bench.status()["state"] == "drifted"
    assert bench.cli("gate").code == 1

    estimate = ("estimate", "--traces", bench.production(9, 40, "new"))
    found = bench.ok(*estimate)
    assert (found["basis"], found["drifted"]) == ("recent_audits", True)
    for table, column in ((AUDITS, "drawn_at"), (FINAL_TESTS, "finished_at")):
        aged = f"* REPLACE ({column} - INTERVAL 100 DAY AS {column})"
        bench.project.store.rewrite(table, aged, "true")
    bench.refused("drifted", *estimate)

    bench.wrong = set()
    bench.add("b", 20, 20)
    bench.ok("fresh")
    assert "truerate final" in bench.status()["next_step"]
    bench.ok("final", "--yes")
    assert bench.status()["state"] == "validated"
    assert bench.ok(*estimate)["basis"] == "final_test"


def test_an_audit_of_unlabelled_traces_leaves_their_population_whole(bench):
    bench.validate()
    bench.add_traces(ids("pool", 20, 100))
    before = bench.ok("estimate")
    bench.ok("audit", "--labels", 40)
    bench.label(queue(bench))
    after = bench.ok("estimate")
    assert (after["sample_id"], after["basis"]) == (before["sample_id"], "own_audit")


@pytest.mark.parametrize(
    ("options", "code", "said"),
    [
        ((), 3, "--traces FILE"),
        (("--labels", 3), 2, "10 labels or more"),
        (("--sample", 50), 2, "--traces FILE"),
        (("--traces", "missing.jsonl"), 2, "missing.jsonl"),
    ],
)
def test_an_audit_that_cannot_be_drawn_says_why(bench, options, code, said):
    ran = bench.cli("audit", *options)
    assert (ran.code, said in ran.err, bench.server.requests) == (code, True, [])


def test_status_offers_an_audit_when_failures_are_rare(bench):
    bench.add(fails=3, passes=97)
    step = bench.status()["next_step"]
    assert "567 random labels" in step and f"truerate audit {JUDGE} --traces FILE" in step


def test_suspects_come_from_the_far_end_of_the_random_queue_and_stay_out_of_tests(bench):
    bench.add_traces(ids("pool", 6, 40))
    at_random = queue(bench, Queue.NEW)
    assert bench.ok("suspects")["queue"] == 6
    suspects = queue(bench, Queue.SUSPECTS)
    assert suspects == [one for one in reversed(at_random) if truth(one) == "fail"]
    bench.cli("label", "--queue", "suspects", stdin="f\n" * 6)
    assert not any(bench.members.by_id[one].blind for one in suspects)


def test_a_plan_uses_the_projects_numbers_and_asks_more_for_a_tighter_margin(bench):
    bench.refused("no_round", "plan")
    bench.validate()
    bench.ok("estimate", "--traces", bench.production(30, 170))
    loose, tight = bench.ok("plan", "--margin", 4), bench.ok("plan")
    assert (tight["expected_rate"], tight["numbers_from"]) == (0.15, "its final test")
    assert tight["by_audit"]["passed_labels"] > loose["by_audit"]["passed_labels"]
    assert tight["by_final_test"]["pass_labels"] > loose["by_final_test"]["pass_labels"]
    assert "in points" in bench.cli("plan", "--margin", 0.02).err


def test_the_terminal_asks_about_each_mode_in_turn_when_none_is_named(bench):
    drawn(bench)
    bench.ok("init", "--mode", "tone", "--definition", "It is rude.", *bench.model_flags)
    first, second = queue(bench)[:2]
    typed = "f made up\np fine\np\nf? curt\nf\nq\n"
    ran = bench.cli("label", "--queue", "audit", stdin=typed)
    assert ran.code == 0 and "Fail means: It is rude." in ran.err
    assert set(bench.sql("SELECT trace_id, mode, label, reason, close_call FROM labels")) == {
        (first, MODE, "fail", "made up", False),
        (first, "tone", "pass", None, False),
        (second, MODE, "pass", None, False),
        (second, "tone", "fail", "curt", True),
    }
