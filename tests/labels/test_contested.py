"""Traces on which reviewers differ, and labels that change once a verdict can be known."""

import json
import tarfile
from pathlib import Path

import duckdb
import pytest

from truerate import Project

from support.projects import MODE, cli, ids, record, truth, write_jsonl


def import_labels(bench, reviewer, labels):
    rows = [record(trace_id, human=label) for trace_id, label in labels.items()]
    path = write_jsonl(bench.root / "labels.jsonl", rows)
    return bench.ok("import", path, "--label", "human", "--reviewer", reviewer)


def true_labels(trace_ids):
    return {one: truth(one) for one in trace_ids}


def dealt(bench, split):
    return [row[0] for row in bench.sql(f"SELECT trace_id FROM splits WHERE split = '{split}'")]


def counts(share):
    return share["count"], share["total"]


def two_reviewers(bench):
    """They differ on 40 failures, and the judge misses just those."""
    easy, hard = ids("easy", 60, 100), ids("hard", 40, 0)
    bench.wrong = set(hard)
    import_labels(bench, "first", true_labels(easy + hard))
    import_labels(bench, "second", true_labels(easy) | dict.fromkeys(hard, "pass"))
    return hard


def test_a_majority_decides_so_contested_misses_count(bench):
    import_labels(bench, "third", true_labels(two_reviewers(bench)))
    tuned = bench.ok("tune")
    hard = sum(one.startswith("hard") for one in dealt(bench, "tuning"))
    assert counts(tuned["catches"]) == (45 - hard, 45)
    assert counts(tuned["contested"]["catches"]) == (0, hard)
    assert f"Where reviewers differed (counted above): catches 0 of {hard}" in bench.cli("tune").out
    bench.refused("below_minimum", "final", "--yes")
    test = bench.ok("final", "--yes", "--below-minimum")
    hard = sum(one.startswith("hard") for one in dealt(bench, "test"))
    assert (counts(test["catches"]), test["outcome"]) == ((40 - hard, 40), "below_minimum")
    assert counts(test["contested"]["catches"]) == (0, hard)
    assert bench.cli("gate").code == 1


def test_ties_are_dealt_covered_both_ways_and_hold_up_the_test(bench):
    two_reviewers(bench)
    tuned = bench.ok("tune")
    ties = [sum(one.startswith("hard") for one in dealt(bench, s)) for s in ("tuning", "test")]
    assert ties == [18, 16]
    assert (counts(tuned["catches"]), tuned["ties"]) == ((27, 27), 18)
    assert tuned["catches"]["low"] < tuned["worst"]["catches"] == 27 / 45
    assert "above the 90% target" not in bench.cli("tune").out
    assert "--queue conflicts" in bench.refused("ties_in_test", "final", "--yes", "--below-minimum")
    assert "--queue conflicts" in bench.status()["next_step"]
    assert not set(bench.judged_ids) & set(dealt(bench, "test"))

    bench.cli("label", "--queue", "conflicts", "--reviewer", "third", stdin="f\n" * 40)
    assert counts(bench.ok("tune")["catches"]) == (27, 45)
    assert counts(bench.ok("final", "--yes", "--below-minimum")["catches"]) == (24, 40)


def by_hand(bench, missed):
    for one in missed:
        bench.ok("label", "--trace", one, "--pass", "--reviewer", "first")


def by_the_same_file(bench, missed):
    import_labels(bench, "first", true_labels(ids("a", 100, 100)) | dict.fromkeys(missed, "pass"))


def by_a_tie_and_its_resolution(bench, missed):
    import_labels(bench, "second", dict.fromkeys(missed, "pass"))
    assert bench.status()["labels"]["conflicts"] == 6
    bench.cli("label", "--queue", "conflicts", "--reviewer", "second", stdin="p\n" * 6)


def by_doubting_the_label(bench, missed):
    for one in missed:
        bench.ok("disagreements", "--trace", one, "--cause", "wrong-label")
    bench.cli("label", "--queue", "recheck", "--reviewer", "first", stdin="p\n" * 6)


@pytest.mark.parametrize(
    "relabel", [by_hand, by_the_same_file, by_a_tie_and_its_resolution, by_doubting_the_label]
)
def test_relabelling_misses_does_not_raise_the_numbers(bench, relabel):
    import_labels(bench, "first", true_labels(ids("a", 100, 100)))
    bench.ok("split")
    bench.wrong = set([one for one in dealt(bench, "tuning") if truth(one) == "fail"][:6])
    assert counts(bench.ok("tune")["catches"]) == (39, 45)
    query = "SELECT trace_id FROM verdicts WHERE verdict = 'pass' AND trace_id LIKE '%fail%'"
    relabel(bench, [row[0] for row in bench.sql(query)])
    assert bench.sql("SELECT count(*) FROM current_labels WHERE label = 'pass'") == [(106,)]
    tuned = bench.ok("tune")
    assert (counts(tuned["catches"]), counts(tuned["agrees"])) == ((39, 45), (45, 45))
    assert (tuned["relabelled"], tuned["apart_agreed"], tuned["catches"]["high"]) == (6, 6, 1)
    assert bench.status()["labels"]["conflicts"] == 0


def test_whole_passes_by_other_reviewers_count_even_after_a_round(bench):
    everything = ids("a", 100, 100)
    mistaken = dict.fromkeys(ids("a", 0, 30), "fail")
    import_labels(bench, "first", true_labels(everything) | mistaken)
    assert bench.ok("tune")["catches"]["rate"] < 0.9
    for reviewer in ("second", "third"):
        import_labels(bench, reviewer, true_labels(everything))
    tuned = bench.ok("tune")
    assert (tuned["worst"], tuned["relabelled"]) == ({"catches": 1, "agrees": 1}, 0)


def test_a_sealed_label_is_corrected_freely_unless_a_verdict_was_seen(bench):
    import_labels(bench, "first", true_labels(ids("a", 50, 50)))
    bench.ok("tune")
    corrected, swayed = [one for one in dealt(bench, "test") if truth(one) == "fail"][:2]
    bench.ok("label", "--trace", corrected, "--pass", "--reviewer", "first")
    path = write_jsonl(bench.root / "seen.jsonl", [record(swayed, human="pass")])
    bench.ok("import", path, "--label", "human", "--reviewer", "first", "--picked-by-verdict")
    assert "1 trace" in bench.refused("ties_in_test", "final", "--yes")
    assert Project(bench.root).label().waiting()[MODE]["conflicts"] == 1
    assert swayed in bench.cli("label", "--queue", "conflicts", stdin="f\n").err
    test = bench.ok("final", "--yes")
    assert (counts(test["catches"]), counts(test["agrees"])) == ((19, 19), (20, 21))


def audit_a_judge_that_misses(bench):
    bench.validate(100, 100)
    bench.wrong = set(ids("live", 30, 0))
    bench.ok("audit", "--traces", bench.production(40, 60), "--labels", 100)
    return [row[0] for row in bench.sql("SELECT trace_id FROM audit_draws")]


@pytest.mark.parametrize("reviewer", ["first", "second"])
def test_relabelling_an_audits_misses_hides_neither_them_nor_the_drift(bench, reviewer):
    bench.label(audit_a_judge_that_misses(bench), picked="audit")
    import_labels(bench, reviewer, dict.fromkeys(bench.wrong, "pass"))
    audit = bench.ok("audit")
    assert (audit["rate"], audit["catches"]["rate"]) == pytest.approx((0.4, 0.25))
    assert audit["low"] < 0.1
    assert (audit["drift"], bench.cli("gate").code) == ("drifted", 1)
    later = bench.ok("estimate", "--traces", bench.production(40, 61))
    assert (later["basis"], later["low"] < 0.1, later["high"] > 0.4) == (
        "recent_audits",
        True,
        True,
    )


def test_an_audits_ties_leave_drift_open_until_a_third_file_breaks_them(bench):
    drawn = audit_a_judge_that_misses(bench)
    import_labels(bench, "first", true_labels(drawn))
    import_labels(bench, "second", true_labels(drawn) | dict.fromkeys(bench.wrong, "pass"))
    assert bench.ok("audit")["drift"] == "not_checked"
    assert "--queue conflicts" in bench.cli("audit").out
    import_labels(bench, "third", true_labels(bench.wrong))
    audit = bench.ok("audit")
    assert (audit["rate"], audit["drift"]) == (pytest.approx(0.4), "drifted")


def test_a_stored_test_that_left_conflicts_out_keeps_its_counts_and_says_so(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "formats/format-1.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    stored = json.loads((tmp_path / "expected.json").read_text())["status"]["final_test"]
    labels = tmp_path / "data/tables/labels"
    # Two reviewers differed, before the test, on traces that therefore had no split.
    duckdb.execute(f"""COPY (
        SELECT * REPLACE (
            label_id + 1000 AS label_id, 'second' AS reviewer,
            if(label = 'fail', 'pass', 'fail') AS label
        ) FROM '{labels}/*.parquet' WHERE trace_id IN (
            SELECT trace_id FROM '{tmp_path}/data/tables/assignments/*.parquet'
            WHERE split = 'reserve' ORDER BY 1 LIMIT 3
        )
    ) TO '{labels}/9-second.parquet'""")
    for file in labels.glob("[0-9]*.parquet"):
        early = f"SELECT * REPLACE (TIMESTAMP '2000-01-01' AS labelled_at) FROM '{file}'"
        duckdb.execute(f"COPY ({early}) TO '{file}'")

    found = cli("--project", tmp_path, "status", "--json").json["judges"]["wrong-info"]
    assert found["final_test"]["catches"] == stored["catches"]
    assert found["final_test"]["conflicts_left_out"] == 3
    for name in ("status", "gate", "report"):
        assert "differed on 3 traces, which it left out" in cli("--project", tmp_path, name).out


def test_a_difference_covers_relabelled_audit_traces_both_ways(bench):
    bench.label(audit_a_judge_that_misses(bench), picked="audit")
    rows = [record(one, release="old") for one in ids("old", 10, 190)]
    rows += [record(one, release="new") for one in ids("new", 40, 160)]
    traces = write_jsonl(bench.root / "releases.jsonl", rows)
    asked = ("difference", "--traces", traces, "--field", "release", "--before", "old")
    before = bench.ok(*asked, "--after", "new")
    import_labels(bench, "first", dict.fromkeys(bench.wrong, "pass"))
    after = bench.ok(*asked, "--after", "new")
    # If the new labels are right, the judge misses nothing, and 15 more flags are 15 more failures.
    assert after["low"] < 0.15 < before["low"]
    assert (after["change"], after["high"]) == (before["change"], before["high"])
