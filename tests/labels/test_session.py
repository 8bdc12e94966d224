import pytest

from truerate.app.api import Project
from truerate.errors import BadInput
from truerate.settings import edit_settings

from support.projects import MODE, ids, truth


def current(bench):
    return dict(bench.sql("SELECT trace_id, label FROM current_labels"))


def test_a_queue_is_worked_from_python(bench):
    traces = ids("a", 2, 2)
    bench.add_traces(traces)
    with Project(bench.root).label(reviewer="first") as session:
        session.skip(skipped := session.next())
        while question := session.next():
            session.answer(question, fail=truth(question.trace.id) == "fail")
        last = session.undo()
        session.answer(session.back_to(1), fail=False, why="On a second look")
    expected = {one: truth(one) for one in set(traces) - {skipped.trace_id, last.trace_id}}
    assert current(bench) == expected | {session.back_to(1).trace_id: "pass"}
    assert session.result().labels == 3


def test_one_label_is_stored_by_its_trace(bench):
    bench.add_traces(["a-fail-0"])
    found = Project(bench.root).label(trace="a-fail-0", fail=True)
    assert (found.labels, found.modes[MODE].waiting.fail) == (1, 1)
    assert current(bench) == {"a-fail-0": "fail"}


def test_an_answer_to_an_earlier_definition_is_not_stored(bench):
    bench.add_traces(["a-fail-0"])
    session = Project(bench.root).label()
    question = session.next()
    edit_settings(bench.root / "truerate.toml", {("modes", MODE): {"definition": "It is late."}})
    with pytest.raises(BadInput, match="definition"):
        session.answer(question, fail=True)
    assert current(bench) == {}
    assert session.next().definitions == {MODE: "It is late."}


def test_an_undo_reaches_the_stored_audit_when_the_session_ends(bench):
    bench.validate()
    bench.ok("audit", "--traces", bench.production(8, 40), "--labels", 10)
    with Project(bench.root).label(queue="audit") as session:
        while question := session.next():
            session.answer(question, fail=truth(question.trace_id) == "fail")
    assert bench.sql("SELECT labelled FROM audits") == [(10,)]
    with session:
        session.undo()
    assert bench.sql("SELECT labelled FROM audits") == [(9,)]
