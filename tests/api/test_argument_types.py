"""Values as they come from data frames, widgets and the environment."""

import json

import numpy as np
import pandas as pd
import pytest

import truerate
from truerate.flows import estimate

from support.projects import record


@pytest.fixture
def project(bench):
    return truerate.Project(bench.root, progress=False)


def test_the_word_no_is_no_consent(bench, project):
    bench.add()
    project.tune()
    for refused in (
        lambda: project.final(yes="no"),
        lambda: project.forget(older_than=0, yes="no"),
    ):
        with pytest.raises(truerate.Refused) as stop:
            refused()
        assert stop.value.code == "not_confirmed"
    with pytest.raises(truerate.BadInput, match="yes takes True or False"):
        project.final(yes="later")


def test_a_data_frames_values_are_ordinary_ones(bench, project):
    project.import_traces([record(f"a-pass-{number}") | {"id": number} for number in (5, 6)])
    project.label(trace=np.int64(5), fail=np.True_, why=float("nan"))
    with project.label() as session:
        session.answer(session.next(), fail=np.False_)
    assert bench.sql("SELECT trace_id, label, reason FROM labels ORDER BY 1") == [
        ("5", "fail", None),
        ("6", "pass", None),
    ]


def test_errors_speak_python(project):
    with pytest.raises(truerate.BadInput, match="judge takes text, not this DataFrame"):
        project.estimate(pd.DataFrame({"input": ["Hi"]}))
    with pytest.raises(truerate.BadInput, match="`close_call` has no effect without `trace`"):
        project.label(close_call=True)


def test_to_dict_is_what_json_prints(bench, project):
    bench.validate()
    assert json.loads(json.dumps(project.status().to_dict())) == bench.ok("status")


def test_rows_given_to_a_flow_are_not_stored_as_its_parameters():
    for flow in (estimate, estimate.with_options(name="mine")):
        stored = flow.serialize_parameters({"judge": "a", "traces": [{"input": "private"}]})
        assert stored == {"judge": "a", "traces": "<list>"}
