"""Several reviewers on one queue: leases, the share that is read twice, and what audits count."""

from datetime import timedelta

import pytest

from truerate import BadInput, Project
from truerate.labels import Queue, leases, queued_traces
from truerate.labels.recording import withdraw_labels
from truerate.settings import edit_settings
from truerate.validation import all_reviewers, describe_all_reviewers
from truerate.values import now

from support.projects import MODE, ids, truth


def queue_of(bench, reviewer, **options):
    return Project(bench.root).label(reviewer=reviewer, **options)


def in_order(bench, queue=Queue.NEW, mode=MODE):
    return [one.trace_id for one in queued_traces(bench.project, mode, queue, 1000)]


def answer(session, question):
    session.answer(question, fail=truth(question.trace_id) == "fail")
    return question.trace_id


def work_through(session):
    return [answer(session, question) for question in iter(session.next, None)]


def set_overlap(bench, share):
    edit_settings(bench.root / "truerate.toml", {("project",): {"overlap": share}})


def test_a_trace_is_one_reviewers_until_the_lease_runs_out(bench, monkeypatch):
    bench.add_traces(ids("a", 2, 2))
    order = in_order(bench)
    ana, ben, cai = (queue_of(bench, name) for name in ("ana", "ben", "cai"))
    slow = ana.next()
    assert [slow.trace_id, ben.next().trace_id] == order[:2]
    assert order[2] in bench.cli("label", "--reviewer", "dee", stdin="q\n").err
    assert cai.next().trace_id == order[2], "the terminal let go of it"

    monkeypatch.setattr(leases, "now", lambda: now() + timedelta(minutes=6))
    assert ben.next().trace_id == order[1]
    monkeypatch.setattr(leases, "now", lambda: now() + timedelta(minutes=11))
    assert ben.next().trace_id == order[1], "a reload keeps the trace, though the first is free"
    assert answer(cai, cai.next()) == order[0]
    answer(ana, slow)
    assert bench.sql("SELECT reviewer FROM labels ORDER BY 1") == [("ana",), ("cai",)]


def test_a_skip_frees_the_trace_for_others_and_an_undo_keeps_it(bench):
    bench.add_traces(ids("a", 2, 1))
    order = in_order(bench)
    ana, ben = queue_of(bench, "ana"), queue_of(bench, "ben")
    ana.skip(ana.next())
    assert answer(ana, ana.next()) == order[1]
    assert answer(ben, ben.next()) == order[0]
    assert ana.still_skipped() == 0
    assert ana.undo().trace_id == order[1]
    assert work_through(ben) == [order[2]]
    assert ben.to_go() == 1
    assert bench.sql("SELECT DISTINCT reviewer FROM labels WHERE NOT withdrawn") == [("ben",)]


def test_the_share_that_is_read_twice_does_not_depend_on_the_label(bench):
    bench.add_traces(traces := ids("a", 100, 100))
    bench.label(traces, reviewer="ana")
    assert queue_of(bench, "ben").to_go() == 0, "nobody is invited"
    Project(bench.root).invite("ben")
    assert queue_of(bench, "ana").to_go() == 0
    assert queue_of(bench, "ben").to_go() == pytest.approx(20, abs=12)
    set_overlap(bench, 0.03)
    first = queue_of(bench, "ben").next()
    assert (first.given, first.conflicting) == ([], [])
    bench.label(traces, "pass", reviewer="ana")
    twice = work_through(queue_of(bench, "ben"))
    assert twice[0] == first.trace_id
    assert queue_of(bench, "cai").next() is None
    assert bench.sql(
        "SELECT count(*), bool_or(verdict_seen) FROM labels WHERE reviewer = 'ben'"
    ) == [(len(twice), False)]


def test_one_person_has_one_vote_however_their_name_is_typed(bench):
    project = Project(bench.root)
    bench.add_traces(traces := ids("a", 2, 2))
    project.invite("José")
    project.label(trace=traces[0], fail=True, reviewer="josé ")
    rows = [{"id": traces[1], "human": "fail"}]
    project.import_traces(rows, label="human", reviewer="JOSE\N{COMBINING ACUTE ACCENT}")
    project.label(trace=traces[2], pass_=True, reviewer="Ben")
    assert "Ben has already labelled 1 trace" in str(project.invite("ben\N{ZERO WIDTH SPACE}"))
    assert [(one.name, one.traces) for one in project.team().reviewers] == [("Ben", 1), ("José", 2)]
    assert project.sheet(bench.root / "one.csv", reviewer="BEN").reviewer == "Ben"


def test_agreement_counts_a_slip_as_corrected_and_a_settled_conflict_as_it_was(bench):
    bench.add_traces(ids("a", 2, 0))
    set_overlap(bench, 1)
    ana, ben = queue_of(bench, "ana"), queue_of(bench, "ben")
    ana.answer(slip := ana.next(), fail=False)
    ana.answer(ana.back_to(slip.place), fail=True)
    ana.answer(meant := ana.next(), fail=False)
    ana.leave()
    work_through(ben)
    Project(bench.root).label(trace=meant.trace_id, fail=True, reviewer="ana")
    found = all_reviewers(bench.project, MODE)
    assert (found.traces, found.unanimous) == (2, 1)
    assert "may be under 0.6" in "".join(describe_all_reviewers(found)), "two traces prove nothing"


def test_old_imported_and_tested_labels_are_not_read_again(bench):
    bench.validate()
    bench.add("old", 1, 1, labelled_at=now() - timedelta(days=9))
    bench.add("file", 1, 1, from_file=True)
    set_overlap(bench, 1)
    assert queue_of(bench, "ben").to_go() == 100 - len(bench.within("test"))


def test_a_late_answer_to_a_conflict_does_not_overrule_whoever_settled_it(bench):
    (trace_id,) = bench.add("a", 1, 0)
    bench.label([trace_id], "pass", reviewer="second")
    ana = queue_of(bench, "ana", queue="conflicts")
    late = ana.next()
    Project(bench.root).label(trace=trace_id, fail=True, resolve=True, reviewer="ben")
    ana.answer(late, fail=False)
    assert bench.members.by_id[trace_id].conflict
    ana.undo()
    assert bench.members.by_id[trace_id].label == "fail"


def test_an_audit_covers_a_trace_that_is_still_being_read_both_ways(bench):
    bench.validate()
    bench.ok("audit", "--traces", bench.production(8, 40), "--labels", 10)
    order = in_order(bench, Queue.AUDIT)
    ana, ben = (queue_of(bench, name, queue="audit") for name in ("ana", "ben"))
    slow = ana.next()
    assert work_through(ben) == order[1:]
    meanwhile = bench.status()["audit"]
    answer(ana, slow)
    after = bench.status()["audit"]
    assert (meanwhile["labelled"], meanwhile["skipped"], after["skipped"]) == (9, 1, 0)
    assert meanwhile["low"] <= after["low"] and after["high"] <= meanwhile["high"]


def test_a_forgotten_trace_takes_no_label(bench):
    bench.add_traces(ids("a", 1, 1))
    session = queue_of(bench, "ana")
    question = session.next()
    bench.ok("forget", question.trace_id)
    with pytest.raises(BadInput, match="forgotten"):
        session.answer(question, fail=True, why="It quotes the text")
    with pytest.raises(BadInput, match="forgotten"):
        Project(bench.root).label(trace=question.trace_id, fail=True)
    assert bench.sql("SELECT 1 FROM labels") == []
    assert session.next().trace_id != question.trace_id


def test_a_reviewer_who_saw_the_verdict_is_not_blind_again_after_an_undo(bench):
    bench.add_traces(traces := ids("a", 1, 0))
    (seen,) = bench.label(traces, reviewer="ana", picked="by_hand", verdict_seen=True)
    withdraw_labels(bench.project, [seen.label_id])
    work_through(queue_of(bench, "ana"))
    assert bench.sql("SELECT verdict_seen FROM labels WHERE NOT withdrawn") == [(True,)]
