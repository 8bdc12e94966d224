"""A test is spent once, a failed one stays on record, and a checkout knows what data/ does."""

import json
import shutil

import pytest

from support.projects import cli, ids, record, truth, write_jsonl


def import_labels(bench, trace_ids, *flags, row=record):
    rows = [row(one) | {"human": truth(one)} for one in trace_ids]
    path = write_jsonl(bench.root / "labels.jsonl", rows)
    bench.ok("import", path, "--label", "human", *flags)


def dealt(bench, split):
    return {row[0] for row in bench.sql(f"SELECT trace_id FROM splits WHERE split = '{split}'")}


def checkout(bench, tmp_path, *arguments):
    folder = tmp_path / "checkout"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(bench.root, folder, ignore=shutil.ignore_patterns("data"))
    return cli("--project", folder, *arguments, "--json")


@pytest.fixture
def plain(bench):
    """With no examples in its prompt, a checkout can run the judge."""
    bench.prompt_path.write_text(bench.prompt_path.read_text().replace("{{examples}}", ""))
    return bench


def renamed(one):
    return record(one) | {"id": f"again {one}", "context": "Parcels take two days."}


@pytest.mark.parametrize("row", [record, renamed])
def test_an_emptied_data_folder_cannot_spend_any_trace_again(plain, row):
    bench, first = plain, ids("a", 50, 50)
    import_labels(bench, first)
    bench.ok("tune")
    bench.ok("final", "--yes")
    shutil.rmtree(bench.root / "data")
    bench.add_to_prompt("Be strict.")
    import_labels(bench, first, row=row)
    bench.ok("split")
    import_labels(bench, ids("b", 2, 2))
    bench.ok("tune")
    assert "100 of these traces" in bench.refused("test_spent", "final", "--yes")

    import_labels(bench, ids("c", 20, 20))
    bench.server.requests.clear()
    test = bench.ok("final", "--yes", "--below-minimum")
    assert len(bench.judged_ids) == test["catches"]["total"] + test["agrees"]["total"] >= 30
    assert not set(bench.judged_ids) & set(first)
    assert "parcel" not in (bench.root / "truerate.lock").read_text().lower()


def test_labels_imported_again_with_more_keep_the_validated_examples(bench):
    import_labels(bench, ids("a", 50, 50))
    bench.ok("tune")
    bench.ok("final", "--yes")
    examples = dealt(bench, "examples")
    shutil.rmtree(bench.root / "data")
    import_labels(bench, ids("a", 50, 50) + ids("b", 20, 20))
    bench.ok("tune")
    assert examples <= dealt(bench, "examples")
    assert bench.status()["state"] == "validated"


def test_a_lock_that_arrives_after_the_split_still_keeps_its_traces_out(plain):
    bench, lock = plain, plain.root / "truerate.lock"
    bench.validate()
    theirs = lock.read_text()
    lock.unlink()
    shutil.rmtree(bench.root / "data")
    bench.add_to_prompt("Be strict.")
    bench.add("a", 52, 52)
    bench.ok("tune")
    lock.write_text(theirs)
    bench.refused("test_spent", "final", "--yes")


def test_an_old_lock_that_names_no_traces_is_completed_or_else_blocks_a_test(plain):
    bench, lock = plain, plain.root / "truerate.lock"
    bench.validate()
    whole = lock.read_text()
    tests = [
        {key: one[key] for key in ("test", "parts")} for one in json.loads(whole)["final_tests"]
    ]
    old = json.dumps({"format": 1, "final_tests": tests})
    lock.write_text(old)
    bench.ok("status")
    assert lock.read_text() == whole

    lock.write_text(old)
    shutil.rmtree(bench.root / "data")
    bench.add_to_prompt("Be strict.")
    bench.add("a", 52, 52)
    bench.ok("tune")
    assert "does not say which traces" in bench.refused("test_spent", "final", "--yes")


def fail_then_try_again(bench, misses):
    bench.add()
    bench.ok("tune")
    bench.wrong = set(bench.within("test", "fail")[:misses])
    assert bench.ok("final", "--yes")["outcome"] == "below_minimum"
    bench.add("b", 15, 15)
    bench.ok("fresh")
    return bench.ok("final", "--yes")


def test_a_second_try_counts_together_with_the_failed_test(bench, tmp_path):
    test = fail_then_try_again(bench, misses=10)
    assert (test["catches"]["count"], test["catches"]["total"]) == (25, 35)
    assert test["outcome"] == bench.status()["state"] == "below_minimum"
    assert bench.cli("gate").code == checkout(bench, tmp_path, "gate").code == 1
    assert bench.sql("SELECT caught, failures, outcome FROM final_tests ORDER BY test_set") == [
        (10, 20, "below_minimum"),
        (15, 15, "below_minimum"),
    ]


def test_a_failed_test_is_named_even_when_the_two_together_pass(bench):
    assert fail_then_try_again(bench, misses=4)["outcome"] == "validated"
    for name in ("gate", "report", "status"):
        ran = bench.cli(name)
        assert ran.code == 0
        assert "below_minimum (catches 16 of 20" in ran.out
        assert "31 of 35" in ran.out


def test_an_override_is_named_wherever_validated_is(bench):
    bench.add()
    bench.ok("split")
    bench.wrong = set(bench.within("tuning", "fail")[:8])
    bench.ok("tune")
    bench.ok("final", "--yes", "--below-minimum")
    traces = ("--traces", bench.production(20, 80))
    bench.ok("estimate", *traces)
    bench.ok("report", "--html")
    shown = [bench.cli(*words).out for words in (["status"], ["gate"], ["estimate", *traces])]
    for text in (*shown, (bench.root / "report.html").read_text()):
        lines = [line for line in text.splitlines() if "validated" in line and "{" not in line]
        assert lines
        assert all("--below-minimum" in line for line in lines), lines


def test_a_checkout_knows_of_drift_until_a_later_test_clears_it(plain, tmp_path):
    bench = plain
    bench.validate(100, 100)
    bench.wrong = set(ids("live", 0, 180)[::2])
    traces = bench.production(20, 180)
    bench.ok("audit", "--traces", traces, "--labels", 100)
    bench.label([row[0] for row in bench.sql("SELECT trace_id FROM audit_draws")], picked="audit")
    gate = checkout(bench, tmp_path, "gate")
    assert (gate.code, gate.json["state"]) == (1, "drifted")
    assert checkout(bench, tmp_path, "estimate", "--traces", traces).json["refused"] == "drifted"
    assert checkout(bench, tmp_path, "status").json["judges"]["wrong"]["state"] == "drifted"

    bench.add("b", 20, 20)
    bench.ok("fresh")
    assert bench.ok("final", "--yes")["catches"]["total"] == 20
    assert checkout(bench, tmp_path, "gate").code == 0


def test_a_checkout_knows_that_a_test_label_changed(bench, tmp_path):
    bench.validate()
    one = bench.within("test", "fail")[0]
    bench.label([one], "pass")
    assert checkout(bench, tmp_path, "gate").json["state"] == "out_of_date"
    bench.label([one], "fail")
    assert checkout(bench, tmp_path, "gate").json["state"] == "validated"


def test_the_gate_can_require_the_ranges_lower_ends(bench):
    low = bench.validate()["catches"]["low"]
    assert 0.8 < low < 0.85
    assert bench.cli("gate", "--at-least", "80%").code == 0
    ran = bench.cli("gate", "--at-least", "0.85", "--json")
    assert (ran.code, ran.json["outcome"]) == (1, "too_little_evidence")
