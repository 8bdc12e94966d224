"""Picking traces by their verdict must not spoil the tests and rates that come after."""

import pytest

from truerate.labels import Queue, queued_traces

from support.projects import MODE, ids, record, truth, write_jsonl


def queue(bench, which):
    return [one.trace_id for one in queued_traces(bench.project, MODE, which, 1000)]


def import_labels(bench, trace_ids):
    rows = [record(one, label=truth(one)) for one in trace_ids]
    return bench.cli("import", write_jsonl(bench.root / "labels.jsonl", rows), "--label", "label")


def test_the_misses_that_suspects_leave_behind_do_not_become_a_test(bench):
    bench.wrong = {*ids("u", 10, 0)}
    traces = ids("u", 70, 30)
    bench.add_traces(traces)
    bench.ok("suspects")
    suspects = queue(bench, Queue.SUSPECTS)
    bench.label(suspects, picked="suspect")
    fair = queue(bench, Queue.NEW)
    assert len(fair) < 10
    assert "Kept out of every test" in import_labels(bench, {*traces} - {*suspects}).err
    assert {one.trace_id for one in bench.members.all if one.counts} == {*fair}


def test_an_audit_leaves_the_front_of_the_random_queue_as_it_was(bench):
    bench.add_traces(ids("live", 60, 140))
    before = queue(bench, Queue.NEW)
    bench.ok("audit", "--traces", bench.production(60, 140), "--labels", 40)
    after = queue(bench, Queue.NEW)
    assert len(after) > 60 and after == before[: len(after)]
    assert not {*queue(bench, Queue.AUDIT)} & {*queue(bench, Queue.SUSPECTS)}


def test_labels_on_flagged_traces_alone_give_no_rate_and_imports_reach_the_views(bench):
    bench.ok("audit", "--traces", bench.production(40, 60), "--labels", 100)
    import_labels(bench, ids("live", 40, 0))
    assert bench.sql("SELECT labelled, rate, headline FROM audits") == [(40, None, False)]
    import_labels(bench, ids("live", 0, 60))
    assert bench.sql("SELECT labelled, rate, headline FROM audits") == [(100, 0.4, True)]


def test_a_label_that_two_audits_drew_counts_once(bench):
    bench.validate(25, 25)
    file = bench.production(20, 40)
    for name in ("one", "two"):
        copy = file.with_name(f"{name}.jsonl")
        copy.write_text(file.read_text())
        bench.ok("audit", "--traces", copy)
        bench.label(queue(bench, Queue.AUDIT))
    found = bench.ok("estimate", "--traces", bench.production(5, 15, "next"))
    assert (found["basis"], found["audit_labels"]) == ("recent_audits", 60)


def test_copies_of_a_sealed_failure_count_in_the_production_rate(bench):
    bench.validate(25, 25)
    (sealed,) = bench.add("reserve", 1, 0)
    copies = [record(sealed) | {"id": f"copy-{number}"} for number in range(30)]
    file = write_jsonl(bench.root / "live.jsonl", [*copies, *map(record, ids("live", 0, 70))])
    gate = bench.cli("gate", "--traces", file, "--limit", 0.1, "--json").json
    assert (gate["outcome"], gate["rate"]) == ("over_limit", pytest.approx(0.3))
    bench.ok("audit", "--labels", 70)
    bench.label(queue(bench, Queue.AUDIT))
    assert bench.ok("audit")["rate"] == pytest.approx(0.3)
    assert sealed not in bench.judged_ids


def test_a_smaller_audit_does_not_hide_a_larger_one_of_the_same_sample(bench):
    bench.ok("audit", "--traces", bench.production(20, 60), "--labels", 50)
    bench.ok("audit", "--labels", 20)
    assert bench.ok("audit")["to_label"] == len(queue(bench, Queue.AUDIT)) == 50


def test_an_audited_file_that_is_then_imported_keeps_its_flags_in_the_unlabelled_pool(bench):
    file = bench.production(15, 85)
    bench.ok("audit", "--traces", file, "--labels", 30)
    bench.ok("import", file)
    found = bench.ok("suspects")
    assert (found["flagged"], found["judged"]) == (15, 100)
