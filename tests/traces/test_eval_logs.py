"""What eval harnesses and scripts save."""

import json
import zipfile
from pathlib import Path

import pytest

from truerate.errors import BadInput
from truerate.traces import LabelOptions

from support.projects import cli

EXPORTS = Path(__file__).parent / "exports"


@pytest.fixture
def read_json(read, tmp_path):
    def read_json(value, **options):
        (tmp_path / "saved.json").write_text(json.dumps(value))
        return read(tmp_path / "saved.json", **options)

    return read_json


@pytest.fixture
def log():
    return json.loads((EXPORTS / "inspect_log.json").read_text())


def said(trace):
    return [(m.role, m.text or m.tool_calls[0].name) for m in trace.messages]


@pytest.mark.parametrize("name", ["inspect_log.json", "inspect_log.eval"])
def test_each_sample_of_an_inspect_log_is_a_trace(read, name):
    _, (lost, shipped) = read(EXPORTS / name)
    assert said(lost) == [
        ("system", "You help with orders."),
        ("user", "Where is order 1042?"),
        ("assistant", "find_order"),
        ("tool", '{"status":"lost"}'),
        ("assistant", "It arrives today."),
    ]
    assert said(shipped)[2:] == [("assistant", "Yes, in three days.")]
    assert (lost.fields["target"], lost.fields["scores"]) == ("Lost.", {"match": "I"})


def test_epochs_are_traces_of_one_group(read_json, log):
    first = log["samples"][1] | {"uuid": None}
    _, traces = read_json(log | {"samples": [first, first | {"epoch": 2}]})
    assert [trace.group for trace in traces] == ["orders:2", "orders:2"]


def test_attached_text_and_a_tools_error_reach_the_trace(read_json, log):
    lost = log["samples"][0]
    lost["messages"][1]["content"], lost["attachments"] = "attachment://h", {"h": "Where is it?"}
    lost["messages"][3] |= {"content": "", "error": {"type": "timeout", "message": "Timed out."}}
    messages = said(read_json(log)[1][0])
    assert (messages[1], messages[3]) == (("user", "Where is it?"), ("tool", "[error]\nTimed out."))


def test_a_sample_that_never_reached_a_model_is_counted(read_json, log):
    failed = log["samples"][1]
    failed |= {"messages": failed["messages"][:2], "output": {}, "error": {"message": "HTTP 500"}}
    staged, traces = read_json(log)
    assert len(traces) == 1
    assert "Passed over 1 row" in staged.notes[0]


def test_an_older_eval_file_in_a_folder_gives_a_retried_samples_last_try(read, tmp_path, log):
    (tmp_path / "logs").mkdir()
    with zipfile.ZipFile(tmp_path / "logs/a.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_journal/start.json", json.dumps({"eval": log["eval"]}))
        archive.writestr("samples/1_epoch_1.json", json.dumps(log["samples"][0]))
        with pytest.warns(UserWarning, match="Duplicate"):
            archive.writestr("samples/1_epoch_1.json", json.dumps(log["samples"][1]))
    assert [trace.id for trace in read(tmp_path / "logs")[1]] == ["b"]


def test_a_damaged_eval_file_is_refused(read, tmp_path):
    data = bytearray((EXPORTS / "inspect_log.eval").read_bytes())
    data[data.index(b"samples/1_epoch_1.json") + 200] ^= 0xFF
    (tmp_path / "a.eval").write_bytes(data)
    with pytest.raises(BadInput, match="not a readable Inspect log"):
        read(tmp_path / "a.eval")


def test_promptfoo_results_give_the_text_and_only_a_persons_rating(read_json):
    chat = json.dumps([{"role": "user", "content": "Open?"}])
    result = {"prompt": {"raw": chat, "label": "{{q}}"}, "vars": {"q": "Open?"}, "success": False}
    automatic = {"pass": False, "assertion": {"type": "contains"}}
    rated = {"pass": True, "assertion": {"type": "human"}, "comment": "Right."}
    results = [
        result
        | {"id": name, "response": {"output": "Yes."}, "error": "Expected another output"}
        | {"gradingResult": {"componentResults": components}}
        for name, components in (("a", [automatic, rated]), ("b", [automatic]))
    ]
    results.append(result | {"id": "c", "response": {"error": "HTTP 500"}})
    saved = {"evalId": "e", "results": {"version": 3, "results": results, "stats": {}}}
    staged, traces = read_json(saved, labels=LabelOptions(field="human"))
    assert [said(trace) for trace in traces] == [[("user", "Open?"), ("assistant", "Yes.")]] * 2
    assert [(x.trace_id, x.value, x.reason) for x in staged.labels] == [("a", "pass", "Right.")]
    assert "Right." not in repr(traces)
    assert "Passed over 1 row" in staged.notes[0]


def checked(tmp_path, text):
    (tmp_path / "lists.json").write_text(text)
    flags = ("--label", "truth", "--verdict", "preds", "--fail-value", "0")
    return cli("check", tmp_path / "lists.json", *flags)


@pytest.mark.parametrize("indent", [None, 2])
def test_lists_of_one_length_are_columns(tmp_path, indent):
    lists = {"truth": [0, 0, 0, 1, 1], "preds": [0, 0, 1, 1, 1], "note": "a trial", "seeds": [1, 2]}
    ran = checked(tmp_path, json.dumps(lists, indent=indent))
    assert "2 of 3" in ran.out
    assert "2 of 2" in ran.out


def test_lists_of_two_lengths_are_refused(tmp_path):
    ran = checked(tmp_path, json.dumps({"truth": [0, 0, 1], "preds": [0, 1]}))
    assert ran.code == 2
    assert "truth has 3, preds has 2" in ran.err


def test_one_trace_that_holds_lists_stays_one(read_json):
    lists = {"tags": ["a", "b"], "ranks": [1, 2]}
    _, (trace,) = read_json({"input": "Open?", "output": "Yes.", **lists})
    assert trace.fields == lists
