"""Three failure modes that overlap, each with a recorded judge."""

import csv
import shutil

import pytest

from truerate import Project
from truerate.settings import edit_settings

from support.projects import DEFINITION, record
from support.recorded import Recorded

MODES = ("wrong", "rude", "late")


def fails(trace_id, mode):
    """In production, 5% fail in all three ways and 2.5% are only late."""
    prefix, number = trace_id.split("-")
    if prefix == "known":
        return int(number) % 2 == 0
    return int(number) % 20 == 0 or (mode == "late" and int(number) % 40 == 1)


def row(trace_id):
    # The judge of `late` misses the traces that are only late.
    flags = {mode: fails(trace_id, mode) and int(trace_id.split("-")[1]) % 2 == 0 for mode in MODES}
    verdicts = {f"{mode}_verdict": "fail" if flag else "pass" for mode, flag in flags.items()}
    return record(trace_id, parity=int(trace_id.split("-")[1]) % 2, **verdicts)


def reading(mode):
    return "--verdict-field", f"{mode}_verdict", "--model-version", 1


def said(trace_id, mode):
    return "fail" if fails(trace_id, mode) else "pass"


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    bench = Recorded(tmp_path_factory.mktemp("any"), *reading("wrong"))
    for mode in MODES[1:]:
        definition = f"{DEFINITION} It is {mode}."
        bench.ok("init", "--mode", mode, "--definition", definition, *reading(mode))
    known = [f"known-{n}" for n in range(110)]
    rows = [row(one) | {mode: said(one, mode) for mode in MODES} for one in known]
    Project(bench.root).import_traces(rows, label={mode: mode for mode in MODES})
    bench.write("live", [row(f"live-{n}") for n in range(400)])
    return bench


@pytest.fixture
def bench(labelled, tmp_path):
    copy = Recorded.__new__(Recorded)
    copy.root = shutil.copytree(labelled.root, tmp_path / "copy")
    return copy


def label_by_sheet(bench, modes=MODES, name="sheet.csv"):
    path = bench.root / name
    bench.ok("sheet", path, "--queue", "audit", "--reviewer", "first", "--size", 1000)
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for one in rows:
        for number, mode in enumerate(MODES, 1):
            one[f"label {number}: {mode}"] = said(one["id"], mode) if mode in modes else ""
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    bench.ok("import", path)
    return len(rows)


def test_one_reading_of_each_trace_gives_the_rate_of_any_failure_and_of_each(bench):
    live = bench.root / "live.jsonl"
    drawn = bench.ok("audit", "--any", "--traces", live, "--labels", 1000)
    assert (drawn["rate"], drawn["to_label"]) == (None, 400)
    assert label_by_sheet(bench) == 400
    found = bench.ok("audit", "--any")
    assert found["rate"] == pytest.approx(0.075)
    rates = {mode: one["rate"] for mode, one in found["modes"].items()}
    assert rates == pytest.approx({"wrong": 0.05, "rude": 0.05, "late": 0.075})
    assert bench.status("late")["headline"]["rate"] == rates["late"]
    ends = [(found["rate"], found["low"], found["high"])]
    assert bench.sql("SELECT rate, low, high FROM any_failure") == ends
    assert bench.ok("audit", "--any", "--traces", live, "--labels", 1000) == found
    sliced = bench.ok("audit", "--any", "--by", "parity")["slices"]
    assert {one["slice"]["parity"]: (one["flagged"], one["rate"]) for one in sliced} == {
        "0": (20, pytest.approx(0.1)),
        "1": (0, pytest.approx(0.05)),
    }
    assert "'parrot'" in bench.cli("audit", "--any", "--by", "parrot").err
    assert "audit --any --by parity" in bench.cli("estimate", "--any", "--by", "parity").err
    edit_settings(bench.root / "truerate.toml", {("modes", "rude"): {"definition": "It is curt."}})
    assert bench.cli("audit", "--any").out.count("has been edited since") == 1
    assert "this rate is for the earlier one" in bench.cli("status", "rude").out


def test_labels_for_one_mode_alone_give_no_confident_rate_of_any_failure(bench):
    bench.ok("audit", "--any", "--traces", bench.root / "live.jsonl", "--labels", 60)
    label_by_sheet(bench, ["wrong"])
    found = bench.ok("audit", "--any")
    assert (found["rate"], found["modes"]["wrong"]["rate"]) == (None, pytest.approx(0.05))
    assert {one["rate"] for one in bench.ok("audit", "--any", "--by", "parity")["slices"]} == {None}


def test_every_judge_in_one_command_and_bounds_until_there_is_an_audit(bench):
    live = bench.root / "live.jsonl"
    assert list(bench.ok("tune", "--every-judge")["judges"]) == list(MODES)
    bench.ok("final", "wrong", "--yes")
    stopped = bench.cli("estimate", "--every-judge", "--traces", live, "--json")
    assert (stopped.code, list(stopped.json["judges"])) == (3, ["wrong"])
    assert stopped.json["stopped"]["rude"]["code"] == "no_final_test"
    tested = bench.ok("final", "--every-judge", "--yes")["judges"]
    assert [one["outcome"] for one in tested.values()] == ["validated"] * 3
    assert bench.sql("SELECT count(*) FROM final_tests") == [(3,)]

    bounds = bench.ok("estimate", "--any", "--traces", live)
    assert (bounds["rate"], bounds["basis"]) == (None, "each_mode")
    assert bounds["low"] < 0.075 < bounds["high"]
    bench.ok("audit", "--any", "--labels", 200)
    label_by_sheet(bench)
    found = bench.ok("estimate", "--any", "--traces", live)
    assert found["basis"] == "own_audit"
    assert bounds["low"] < found["low"] < 0.075 < found["high"] < bounds["high"]


def test_copies_of_sealed_traces_count_by_their_labels(bench):
    bench.ok("tune", "--every-judge")
    mixed = [row(f"live-{n}") for n in range(80)] + [row(f"known-{n}") for n in range(110)]
    bench.ok("audit", "--any", "--traces", bench.write("mixed", mixed), "--labels", 1000)
    assert label_by_sheet(bench) == 80
    assert bench.ok("audit", "--any")["rate"] == pytest.approx((6 + 55) / 190)


def test_two_judges_of_one_mode_do_not_race_for_its_test(bench):
    bench.ok("init", "--mode", "rude", "--judge", "rival", *reading("late"))
    bench.ok("tune", "--every-judge")
    ran = bench.cli("final", "--every-judge", "--yes", "--json")
    assert (ran.code, sorted(ran.json["stopped"])) == (3, ["rival", "rude"])
    assert bench.sql("SELECT judge FROM final_tests ORDER BY 1") == [("late",), ("wrong",)]
