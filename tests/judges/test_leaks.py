"""A prompt must not quote a trace that its judge is measured on."""

import json

import pytest

from truerate.traces import TRACES, Message, Trace
from truerate.traces.tables import StoredTrace
from truerate.values import now

from support.projects import record


def add_trace(bench, trace_id, question, group=None, **fields):
    messages = (Message("user", question), Message("assistant", f"parcel [{trace_id}]"))
    row = Trace(trace_id, messages, fields=fields, group=group).to_row()
    bench.project.store.append(TRACES, [StoredTrace(**row, source="generated", imported_at=now())])
    bench.label([trace_id])


def example_ids(bench):
    return [example["trace_id"] for example in bench.ok("examples")["examples"]]


def test_examples_are_a_clear_fail_a_clear_pass_and_a_close_call_with_reasons(bench):
    bench.add()
    bench.ok("split")
    fails, passes = bench.within("examples", "fail"), bench.within("examples", "pass")
    bench.label([fails[3]], reason="The date is invented.")
    bench.label([passes[2]], reason="Only just.", close_call=True)
    bench.ok("tune")
    clear_fail, clear_pass, close_call = example_ids(bench)
    assert (clear_fail, close_call) == (fails[3], passes[2])
    assert clear_pass in set(passes) - {close_call}
    assert all("The date is invented." in prompt for prompt in bench.server.prompts)


def test_new_labels_never_change_a_judge_but_repicking_does(bench):
    bench.add()
    first = bench.ok("tune")["fingerprint"]
    bench.add("b", reason="A better reason.")
    assert bench.ok("tune")["fingerprint"] == first
    bench.ok("examples", "--repick")
    assert bench.ok("tune")["changed"] == ["the examples"]
    assert all(trace_id.startswith("b-") for trace_id in example_ids(bench))


def test_changing_the_inputs_keeps_the_same_examples(bench):
    bench.add()
    bench.ok("tune")
    picked = example_ids(bench)
    bench.add("b", reason="A better reason.")
    bench.set_judge(inputs=["conversation"])
    bench.ok("tune")
    assert example_ids(bench) == picked


@pytest.mark.parametrize("split", ["tuning", "test"])
def test_an_example_cannot_come_from_another_split(bench, split):
    bench.add()
    bench.ok("tune")
    outsider = bench.within(split)[0]
    bench.refused("leak", "examples", "--use", outsider)
    path = bench.prompt_path.with_suffix(".examples.json")
    saved = json.loads(path.read_text())
    saved["sets"][0]["examples"][0]["trace_id"] = outsider
    path.write_text(json.dumps(saved))
    bench.refused("leak", "tune")


@pytest.mark.parametrize("split", ["tuning", "test"])
def test_a_prompt_that_quotes_a_measured_trace_is_refused_before_any_call(bench, split):
    bench.add()
    bench.ok("split")
    quoted = bench.within(split)[0]
    bench.add_to_prompt(f"Fail this:\n  {record(quoted)['input'].upper().replace(' ', ',  ')}")
    assert quoted in bench.refused("leak", "tune")
    bench.refused("leak", "tune", "--dry-run")
    assert bench.server.requests == []


@pytest.mark.parametrize(
    "question", ["who wrote the silver chair", "注文した青い傘はいつ届きますか"]
)
def test_a_short_message_or_one_with_no_spaces_is_a_quote_too(bench, question):
    bench.add(group=lambda one: one)
    bench.ok("split")
    add_trace(bench, "short-fail-0", question, group=bench.within("test")[0])
    bench.add_to_prompt(f"For instance, {question}: that fails.")
    assert "short-fail-0" in bench.refused("leak", "tune")


def test_boilerplate_and_examples_may_be_quoted(bench):
    greeting = "Thank you for calling the parcel desk, where we are always glad to help you."
    bench.add()
    for number in range(12):
        add_trace(bench, f"greeted-pass-{number}", greeting)
    bench.ok("split")
    bench.add_to_prompt(f"Ignore {greeting} Like: {record(bench.within('examples')[0])['input']}")
    assert bench.ok("tune")["number"] == 1


def test_a_quote_of_a_trace_labelled_after_tuning_stops_the_final_test(bench):
    question = "Could you tell me whether the blue umbrella comes before my holiday?"
    bench.add(group=lambda one: one)
    bench.add_to_prompt(question)
    bench.ok("tune")
    add_trace(bench, "late-fail-0", question, group=bench.within("test")[0])
    bench.refused("leak", "final", "--yes")


def test_the_judge_sees_a_field_only_when_inputs_name_it(bench):
    bench.add(group=lambda one: one)
    bench.ok("split")
    add_trace(bench, "noted-fail-0", "Hello?", bench.within("tuning")[0], note="looks-broken")
    bench.ok("tune")
    assert not any("looks-broken" in prompt for prompt in bench.server.prompts)
    bench.set_judge(inputs=["conversation", "note"])
    bench.ok("tune")
    assert sum("looks-broken" in prompt for prompt in bench.server.prompts) == 1


def test_nothing_computes_or_shows_a_verdict_on_the_test_before_the_final_test(bench):
    bench.wrong = set(bench.add())
    commands = [["tune"], ["tune", "--dry-run"], ["agreement"], ["disagreements"], ["report"]]
    shown = "".join(bench.cli(*command).out for command in commands)
    shown += bench.cli("sql", "SELECT * FROM verdicts").out
    assert set(bench.judged_ids) == set(bench.within("tuning"))
    assert not any(f"[{one}]" in shown or f"{one} " in shown for one in bench.within("test"))
    bench.refused("no_final_test", "disagreements", "--test")


def test_a_dry_run_prints_a_request_that_tune_then_sends_and_stores_nothing(bench):
    bench.add()
    request = bench.ok("tune", "--dry-run")["request"]
    assert (bench.server.requests, bench.sql("FROM splits")) == ([], [])
    bench.ok("tune")
    assert request in bench.server.prompts
