"""Whose an import's labels are, and taking them back."""

import pytest

import truerate
from truerate.errors import BadInput
from truerate.labels import Split, sealed_content

from support.projects import JUDGE, MODE, ids, record, truth

OTHER = {"pass": "fail", "fail": "pass"}


@pytest.fixture
def project(bench):
    return truerate.Project(bench.root, progress=False)


def rows(trace_ids, reversed_ids=()):
    said = {one: OTHER[truth(one)] if one in reversed_ids else truth(one) for one in trace_ids}
    return [record(one, label=label) for one, label in said.items()]


def test_withdrawing_keeps_splits_and_seals_and_never_unspends_a_test(bench, project):
    traces = ids("a", 25, 25)
    first = project.import_traces(rows(traces), label="label").import_id
    project.tune()
    splits = {one.trace_id: one.split for one in bench.members.all}
    sealed = sealed_content(bench.project, [MODE])
    assert bench.ok("import", "--withdraw", first, "--dry-run")["withdrawn"] == 50
    assert len(bench.within(Split.TEST)) == len(sealed) == 20

    assert bench.ok("import", "--withdraw", first)["withdrawn"] == 50
    assert bench.sql("SELECT count(*) FROM current_labels") == [(0,)]
    assert sealed_content(bench.project, [MODE]) == sealed
    assert bench.ok("import", "--withdraw", first)["withdrawn"] == 0

    second = project.import_traces(rows(traces), label="label").import_id
    assert {one.trace_id: one.split for one in bench.members.all} == splits
    project.final(yes=True)
    assert f"final test of {JUDGE}" in str(project.import_traces(withdraw=second))
    assert bench.status()["state"] == "out_of_date"
    third = project.import_traces(rows(traces, bench.members.by_id), label="label").import_id
    assert bench.status()["state"] == "out_of_date"
    bench.refused("test_spent", "final", "--yes")
    project.import_traces(withdraw=third)
    project.import_traces(rows(traces), label="label")
    assert bench.status()["state"] == "validated"


def test_a_withdrawn_file_corrected_towards_the_judge_is_not_blind(bench, project):
    traces = ids("a", 25, 25)
    upside_down = project.import_traces(rows(traces, traces), label="label").import_id
    bench.wrong = set(ids("a", 10, 0))
    project.tune()
    project.import_traces(withdraw=upside_down)
    mended = project.import_traces(rows(traces), label="label").import_id
    project.tune()
    project.import_traces(withdraw=mended)
    assert "counting the earlier" in str(
        project.import_traces(rows(traces, bench.wrong), label="label")
    )
    tuning = bench.members.within(Split.TUNING)
    assert all(one.blind_label == truth(one.trace_id) for one in tuning)
    assert (
        {one.trace_id for one in tuning if one.relabelled}
        == {one.trace_id for one in tuning} & bench.wrong
        != set()
    )


def test_an_audits_labels_cannot_be_withdrawn(bench, project):
    bench.validate(25, 25)
    project.estimate(traces=bench.production(20, 40))
    project.audit(labels=20)
    drawn = [one for (one,) in bench.sql("SELECT trace_id FROM audit_draws")]
    given = [{"id": one, "label": "fail"} for one in drawn]
    done = project.import_traces(withdraw=project.import_traces(given, label="label").import_id)
    assert done.withdrawn == 0
    assert f"An audit rests on {len(drawn)} labels" in str(done)


def test_a_second_file_that_names_nobody_overwrites_nothing(bench, project):
    traces = ids("a", 2, 2)
    project.import_traces(rows(traces), label="label")
    second = rows([*traces, "b-pass-0"], traces[:1])
    with pytest.raises(BadInput, match="would reverse 1 label"):
        project.import_traces(second, label="label")
    assert project.count_traces() == 4
    assert project.import_traces(second, label="label", reviewer="unnamed").labels == 2
    with pytest.raises(BadInput, match=r"no import number 7\. The imports are 2: "):
        project.import_traces(withdraw=7)


def test_a_column_is_not_a_person(bench, project, tmp_path):
    given = [record("a-pass-0", checker="first", one="pass", two="fail")]
    with pytest.raises(BadInput, match="'Checker' is a column"):
        project.import_traces(given, label="one", reviewer="Checker")
    named = project.import_traces(given, label="one,two", reviewer=["one=first", "two=second"])
    assert named.reviewers == {MODE: {"first": 1, "second": 1}}


@pytest.mark.parametrize("column", ["Pass/Fail", "QA result"])
def test_a_column_of_labels_is_noticed_and_never_advised_for_the_judge(project, column):
    given = [
        record(one, lang="de", Notes="Late", **{column: truth(one).title()})
        for one in ids("a", 2, 2)
    ]
    unseen, unread = project.import_traces(given, dry_run=True).notes
    assert "No judge sees these fields: lang. " in unseen
    assert unread.endswith(f"one of: {column}")


def test_where_chooses_the_rows_of_an_import(bench, project):
    given = [record(f"a-pass-{lang}", lang=lang, label="pass") for lang in ("de", "en")]
    project.import_traces(given, label="label", where="lang = de")
    assert bench.sql("SELECT trace_id FROM current_labels") == [("a-pass-de",)]
    assert project.count_traces() == 1
