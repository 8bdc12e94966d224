"""Tuning and testing a judge from Python."""

import json

import pytest
from pydantic import ValidationError

import truerate
from truerate.errors import BadInput, Refused
from truerate.steps import step


@pytest.fixture
def project(bench):
    bench.add(fails=30, passes=30)
    bench.ok("split")
    return truerate.Project(bench.root)


def test_a_poor_round_gives_its_numbers_and_leads_to_its_disagreements(bench, project):
    failures = bench.within("tuning", "fail")
    bench.wrong = set(failures[:5])
    tuned = project.tune()
    assert (tuned.catches.count, tuned.catches.total) == (len(failures) - 5, len(failures))
    assert tuned.catches.low < tuned.catches.rate == tuned.worst.catches
    assert tuned.next_steps == (step("disagreements", judge="wrong"),)
    assert str(tuned).endswith("Run: project.disagreements(judge='wrong')")
    with pytest.raises(ValidationError, match="frozen"):
        tuned.number = 2

    missed = project.disagreements().disagreements
    assert {one.trace_id for one in missed} == bench.wrong
    project.disagreements(trace=missed[0].trace_id, cause="misread-rule")
    found = project.disagreements()
    assert [one.cause for one in found.disagreements] == ["misread-rule", *[None] * 4]
    assert found.remedies["misread-rule"].steps[0].action == "suggest"

    bench.wrong = set()
    bench.add_to_prompt("Be strict.")
    project.tune()
    assert set(project.compare(1, 2).catches.fixed) == set(failures[:5])
    assert project.agreement(round=1).catches == tuned.catches


def test_the_final_test_needs_a_yes(project):
    project.tune()
    with pytest.raises(Refused):
        project.final()
    assert project.status().judges["wrong"].final_test is None
    assert project.final(yes=True).outcome == "validated"
    assert project.status().judges["wrong"].state == "validated"


def test_a_result_has_the_names_that_json_has(bench, project):
    project.tune()
    for name in ("agreement", "disagreements", "plan", "report", "status"):
        arguments = {"rate": 0.1} if name == "plan" else {}
        result = getattr(project, name)(**arguments)
        printed = bench.ok(name, *(f"--{key}={value}" for key, value in arguments.items()))
        assert printed.keys() == json.loads(result.model_dump_json()).keys()
        assert all(hasattr(result, key) for key in printed)


@pytest.mark.parametrize(
    ("method", "arguments", "said"),
    [
        ("tune", {"repeat": 21}, "`repeat` must be from 1 to 20"),
        ("tune", {"max_cost": float("nan")}, "`max_cost` must be 0 or more"),
        ("final", {"max_calls": -1}, "`max_calls` must be 0 or more"),
        ("estimate", {"sample": 0}, "`sample` must be 1 or more"),
        ("run", {"sample": 0}, "`sample` must be 1 or more"),
        ("serve", {"port": 70000}, "`port` must be from 0 to 65535"),
        ("gate", {"limit": 0.1}, "Give both"),
        ("gate", {"at_least": 80}, "between 0 and 1"),
        ("disagreements", {"trace": "a", "cause": "luck"}, "one of: misread-rule"),
    ],
)
def test_a_bad_argument_is_refused_before_any_call(bench, method, arguments, said):
    with pytest.raises(BadInput, match=said):
        getattr(truerate.Project(bench.root), method)(**arguments)
    assert not bench.server.prompts
