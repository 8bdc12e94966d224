"""Two systems that a judge reads differently. An id such as `b-fail-3` says what is true."""

import shutil

import duckdb
import pytest

import truerate
from truerate.reports import difference_plot
from truerate.settings import edit_settings

from support.projects import DEFINITION, MODE, ids, record, truth, write_jsonl

SIDES = {"field": "system", "before": "A", "after": "B"}


def rows(system, fails, passes, missed=0, alarms=0, prefix="", **fields):
    """The judge misses this share of the failures, and flags this share of the good traces."""
    found = []
    for at, one in enumerate(ids(f"{prefix}{system}", fails, passes)):
        wrong = int(one.split("-")[2]) % 20 < 20 * (missed if truth(one) == "fail" else alarms)
        said = "fail" if (truth(one) == "fail") != wrong else "pass"
        found.append(record(one, system=system, said=said, task=f"task {at:04}", **fields))
    return found


def two_systems():
    """12% fail against 30%, and the second has the fewer flags."""
    return rows("A", 60, 440, 0.05, 0.05) + rows("B", 150, 350, 0.9, 0.05)


def start(root):
    truerate.init(root, mode=MODE, definition=DEFINITION, verdict_field="said", model_version="1")
    return truerate.Project(root, progress=False)


def labelled(found):
    return [row | {"human": truth(row["id"])} for row in found]


def validate(project, found):
    project.import_traces(labelled(found), label="human")
    project.tune()
    project.final(yes=True, below_minimum=True)


def queue(project):
    """The traces that wait, in the order of labelling."""
    query = "SELECT trace_id FROM audit_draws WHERE label IS NULL ORDER BY position"
    return list(dict.fromkeys(row["trace_id"] for row in project.sql(query).rows))


def label(project, trace_ids, reviewer="first", flip=False):
    given = [
        {"id": one, "human": "fail" if (truth(one) == "fail") != flip else "pass"}
        for one in trace_ids
    ]
    project.import_traces(given, label="human", reviewer=reviewer)


@pytest.fixture
def untested(tmp_path):
    return start(tmp_path / "project")


@pytest.fixture(scope="module")
def tested_on_a(tmp_path_factory):
    project = start(tmp_path_factory.mktemp("sides") / "project")
    validate(project, rows("A", 60, 60, 0.05, 0.05, prefix="t"))
    return project.root


@pytest.fixture
def tested(tested_on_a, tmp_path):
    return truerate.Project(shutil.copytree(tested_on_a, tmp_path / "copy"), progress=False)


def test_flags_give_a_change_if_the_judge_errs_alike(tested):
    traces = [row | {"arm": row["system"], "system": None} for row in two_systems()]
    found = tested.difference(traces=traces, **SIDES | {"field": "arm"})
    assert (found.change, found.if_alike.high < 0) == (None, True)


def test_flags_alone_give_no_direction_and_an_audit_gives_the_right_one(tested):
    traces = two_systems()
    found = tested.difference(traces=traces, **SIDES)
    # The test's traces show that it never met system B.
    assert found.if_alike is None
    assert (found.change, found.direction, found.basis) == (None, "unclear", "none")
    assert (found.before.basis, found.after.rate) == ("own_test", None)
    assert found.low < 0.18 < found.high
    assert found.next_steps[0].arguments["labels"] == 200

    waiting = tested.difference(labels=200, **SIDES)
    assert (waiting.drawn, waiting.to_label, waiting.change) == (200, 200, None)
    order = queue(tested)
    assert {one[0] for one in order[:10]} == {"A", "B"}
    label(tested, order[:60])
    part = tested.difference(**SIDES)
    assert (part.labelled, part.to_label, part.basis) == (60, 140, "own_audit")
    label(tested, order[60:])
    with duckdb.connect(tested.root / "data/truerate.duckdb", read_only=True) as views:
        in_view = views.sql("SELECT change, after_basis FROM differences").fetchall()
    (found,) = tested.differences()
    assert (found.direction, found.to_label) == ("worse", 0)
    assert part.low < found.low < 0.18 < found.high < part.high
    assert "is higher for system B than for system A" in str(found)
    assert in_view == [(found.change, "own_audit")]

    swapped = tested.difference(traces=traces, field="system", before="B", after="A", labels=200)
    assert (swapped.high, swapped.to_label) == (pytest.approx(-found.low), 0)
    assert tested.sql("SELECT count(*) AS n FROM audit_draws").rows[0]["n"] == 200
    # The audit caught far fewer failures than the test, but only of these two systems.
    status = tested.status().judges[MODE]
    assert (status.state, status.headline, status.audit) == ("validated", None, None)
    assert tested.estimate(traces=rows("A", 20, 80, prefix="n")).basis == "final_test"


def test_each_side_is_corrected_with_its_own_traces_of_the_test(untested):
    known = rows("A", 100, 100, 0.05, 0.05, prefix="t") + rows(
        "B", 100, 100, 0.65, 0.05, prefix="t"
    )
    untested.import_traces(labelled(known), label="human")
    untested.tune()
    untested.final(yes=True, below_minimum=True)
    traces = rows("A", 60, 440, 0.05, 0.05) + rows("B", 150, 350, 0.65, 0.05)
    found = untested.difference(traces=traces, **SIDES)
    assert (found.before.basis, found.after.basis) == ("own_test", "own_test")
    assert found.before.flagged > found.after.flagged
    assert found.low < 0.18 < found.high and found.change > 0
    assert "of its traces in the final test" in str(found)


def test_an_audit_of_the_same_file_serves_both_sides_and_one_of_another_does_not(untested):
    untested.audit(traces=two_systems(), labels=200)
    label(untested, queue(untested))
    found = untested.difference(traces=two_systems(), **SIDES)
    assert (found.basis, found.before.labels + found.after.labels) == ("own_audit", 200)
    assert found.low < 0.18 < found.high
    grown = two_systems() + rows("B", 200, 0, 1, prefix="n")
    assert untested.difference(traces=grown, **SIDES).after.basis != "own_audit"


def test_skipped_tied_and_relabelled_traces_are_covered_both_ways(untested):
    untested.difference(traces=two_systems(), labels=100, **SIDES)
    order = queue(untested)
    first, second, third = [one for one in order if one.startswith("B-pass")][:3]
    label(untested, [one for one in order if one != first])
    skipped = untested.difference(**SIDES)
    label(untested, [first])
    clean = untested.difference(**SIDES)
    assert (skipped.skipped, skipped.to_label, clean.skipped) == (1, 1, 0)
    assert skipped.high > clean.high
    label(untested, [second], flip=True)
    relabelled = untested.difference(**SIDES)
    assert (relabelled.change, relabelled.high > clean.high) == (clean.change, True)
    label(untested, [third], "second", flip=True)
    assert untested.difference(**SIDES).high > relabelled.high

    larger = untested.difference(labels=160, **SIDES)
    assert (larger.drawn, larger.to_label, larger.labelled) == (160, 60, 100)


def test_an_audits_copies_count_once_the_rest_of_their_file_is_imported(untested):
    traces = rows("A", 10, 40) + rows("B", 20, 30)
    untested.difference(traces=traces, labels=20, **SIDES)
    untested.import_traces(labelled(traces), label="human")
    found = untested.difference(field="system", before="B", after="A")
    assert (found.before.labels, found.change) == (50, pytest.approx(-0.2))


def test_pairs_stay_together_and_inputs_of_one_side_are_left_out(untested):
    traces = rows("A", 120, 280, 0.2, 0.1) + rows("B", 140, 300, 0.5, 0.1)
    traces += rows("A", 50, 0, prefix="again")
    asked = {"labels": 200, **SIDES}
    drawn = untested.difference(traces=traces, pair_on="task", **asked)
    assert (drawn.pairs, drawn.unpaired, drawn.drawn) == (400, (0, 40), 200)
    assert "though they have 50 further traces" in str(drawn)
    tasks = untested.sql(
        """SELECT fields ->> 'task' AS task FROM audit_draws JOIN traces USING (trace_id)
           ORDER BY position"""
    ).rows
    assert tasks[::2] == tasks[1::2]
    label(untested, queue(untested)[:41])
    assert untested.difference(pair_on="task", **asked).labelled == 41
    label(untested, queue(untested))
    paired = untested.difference(pair_on="task", **asked)
    assert paired.low < 0.05 < paired.high
    assert paired.change == pytest.approx(paired.after.rate - paired.before.rate)
    # Taken apart, either side's own range is wider than that.
    assert paired.high - paired.low < paired.after.high - paired.after.low
    assert "Left out 40 inputs that only system B has" in str(paired)


def test_a_folder_that_repeats_its_ids_is_compared_as_it_is(tmp_path, capsys):
    project = start(tmp_path)
    validate(project, rows("known", 40, 40))
    (runs := tmp_path / "runs").mkdir()
    for system in "AB":
        write_jsonl(runs / f"{system}.jsonl", [r | {"id": r["task"]} for r in rows(system, 5, 15)])
    with pytest.raises(truerate.BadInput, match=r"None of the 40 rows .* 'system = b'"):
        project.difference(traces=runs, field="system", before="A", after="b")
    assert project.difference(traces=runs, pair_on="id", labels=20, **SIDES).pairs == 20
    truerate.Project(tmp_path).difference(traces=runs, **SIDES)
    assert "an audit that was paired otherwise" in capsys.readouterr().err
    edit_settings(tmp_path / "truerate.toml", {("modes", MODE): {"definition": "It is vague."}})
    assert "edited since" in str(project.difference(pair_on="id", **SIDES))


def test_labelled_sides_need_no_judge_and_each_input_counts_once(bench):
    project = truerate.Project(bench.root, progress=False)
    known = rows("A", 20, 80) + rows("B", 30, 70) + rows("C", 5, 5)
    project.import_traces(labelled(known), label="human")
    apart, paired = project.difference(**SIDES), project.difference(pair_on="task", **SIDES)
    assert (apart.basis, apart.direction, paired.direction) == ("all_labelled", "unclear", "worse")
    assert apart.change == paired.change == pytest.approx(0.1)
    assert project.difference(traces=known, labels=50, **SIDES).drawn == 0
    assert (
        project.difference(
            where="task contains 000 or task not contains 001", **SIDES
        ).after.sampled
        == 90
    )

    project.import_traces(labelled(rows("B", 0, 10, prefix="again")), label="human")
    assert project.difference(pair_on="task", **SIDES).change == pytest.approx(0.05)
    assert not bench.server.prompts


def test_files_with_the_same_ids_are_paired_on_them_or_on_the_input(untested, tmp_path):
    (folder := tmp_path / "runs").mkdir()
    for name, flagged in (("a.csv", 4), ("b.csv", 12)):
        lines = (
            f"{n},Question {n},{name} {n},{'fail' if n < flagged else 'pass'}" for n in range(30)
        )
        (folder / name).write_text("\n".join(["id,input,output,said", *lines]))
    asked = {"traces": folder, "field": "source_file", "before": "a.csv", "after": "b.csv"}
    found = untested.difference(pair_on="id", labels=60, **asked)
    assert (found.pairs, found.to_label, found.after.flagged) == (30, 60, 12)
    assert untested.difference(pair_on="input", labels=10, **asked).pairs == 30


def test_calls_go_to_the_two_sides_alone_and_none_to_a_wrong_name(bench):
    project = truerate.Project(bench.root, progress=False)
    traces = rows("A", 2, 4) + rows("B", 10, 40) + rows("C", 50, 50)
    for wrong, said in [
        ({"field": "sistem"}, "has a field 'sistem'"),
        ({"after": "b'"}, 'has system = "b\'"'),
        ({"after": "A"}, "Name two values"),
        ({"pair_on": "tusk"}, "has a field 'tusk'"),
        ({"pair_on": "id"}, "no pairs"),
        ({"labels": 5}, "10 labels or more"),
    ]:
        with pytest.raises(truerate.BadInput, match=said):
            project.difference(traces=traces, **{"labels": 10} | SIDES | wrong)
    with pytest.raises(truerate.Refused, match="labels=200"):
        project.difference(traces=traces, **SIDES)
    assert not bench.server.prompts
    found = project.difference(traces=traces, sample=30, labels=10, **SIDES)
    assert (found.before.sampled, found.after.sampled) == (6, 24)
    assert {one[0] for one in bench.judged_ids if not one.startswith("check")} == {"A", "B"}


def test_releases_borrow_the_test_only_when_one_followed_the_other(tested):
    def compared(*days):
        old, new = (
            rows("A", fails, 100 - fails, prefix=f"r{n}{day}", release=n, time=f"2026-03-0{day}")
            for n, (fails, day) in enumerate(zip((10, 50), days, strict=True))
        )
        return tested.difference(traces=old + new, field="release", before="0", after="1")

    assert "It got worse, if the judge errs alike on both." in str(compared(1, 2))
    assert compared(1, 1).change is None


def test_the_plot_keeps_a_value_as_text(untested):
    name = "<script>$x^$ " * 9
    untested.import_traces(labelled(rows("A", 2, 8) + rows("B", 5, 5)), label="human")
    found = untested.difference(**SIDES)
    drawing = difference_plot(
        found.model_copy(update={"after": found.after.model_copy(update={"name": name})})
    )
    assert "&lt;script&gt;$x^$" in drawing and "<script" not in drawing
