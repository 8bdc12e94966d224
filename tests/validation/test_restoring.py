"""Putting a judge back as it was in its final test."""

import pytest

import truerate
from truerate.errors import BadInput, Refused
from truerate.settings import edit_settings

from support.projects import JUDGE, MODE
from support.recorded import Recorded, scored


def test_every_kind_of_edit_is_shown_and_restored(bench):
    bench.set_judge(params={"temperature": 0}, slots={"asked": "input"})
    bench.add_to_prompt("The question: {{asked}}")
    bench.validate(25, 25)
    project, tested = truerate.Project(bench.root), bench.status()["fingerprint"]
    settings, prompt = bench.root / "truerate.toml", bench.prompt_path.read_text()
    other_example = bench.within("examples", "fail")[-1:]
    for shown, edit in {
        "[zero width space]": lambda: bench.add_to_prompt("\u200b"),
        "·": lambda: bench.prompt_path.write_text(prompt.replace("n: {", "n:  {", 1)),
        "make no working judge": bench.prompt_path.unlink,
        "+ context, conversation": lambda: bench.set_judge(inputs=["context", "conversation"]),
        '"asked": "output"': lambda: bench.set_judge(slots={"asked": "output"}),
        "+ openai/other": lambda: bench.set_judge(model="openai/other", params=None, batch=4),
        "+ Wrong.": lambda: edit_settings(settings, {("modes", MODE): {"definition": "Wrong."}}),
        "+ buyer": lambda: edit_settings(settings, {("project",): {"user_word": "buyer"}}),
        "The examples": lambda: project.examples(use=other_example),
    }.items():
        edit()
        assert shown in str(project.tune(restore=True, dry_run=True)), shown
        assert bench.ok("tune", "--restore")["restored"]
        assert (bench.status()["state"], bench.status()["fingerprint"]) == ("validated", tested)
    assert bench.sql("SELECT count(*) FROM versions WHERE model = 'openai/other'") == [(1,)]
    bench.refused("nothing_to_restore", "tune", "--restore")


def test_a_shared_definition_is_named_and_a_blind_label_is_never_undone(tmp_path):
    bench = Recorded(tmp_path)
    bench.validate(scored)
    bench.ok("init", "--mode", MODE, "--judge", "other", "--verdict-field=x", "--model-version=1")
    edit_settings(tmp_path / "truerate.toml", {("modes", MODE): {"definition": "Wrong."}})
    bench.set_judge(fail_below=None, fail_above=0.2)
    blind, seen = bench.within("test", "fail")[:2]
    bench.label([blind], "pass", reviewer="second")
    project = truerate.Project(tmp_path)
    project.label(MODE, trace=seen, pass_=True, resolve=True)

    done = project.tune(JUDGE, restore=True)
    assert (done.also_changes, bench.project.judge(JUDGE).fail_below) == (("other",), 0.5)
    assert (bench.members.by_id[seen].label, bench.members.by_id[blind].label) == ("fail", None)
    assert bench.status()["changed"] == [f"1 test label ({blind})"]
    with pytest.raises(BadInput, match="no relabel"):
        project.disagreements(JUDGE, trace=blind, undo=True)


def test_a_functions_source_cannot_be_restored_and_nothing_is_written(tmp_path):
    source = tmp_path / "checks.py"
    source.write_text("def judge(trace):\n    return 'fail' if '-fail-' in trace.input else 'pass'")
    bench = Recorded(tmp_path, "--function", "checks:judge")
    bench.validate(scored)
    source.write_text("def judge(trace):\n    return 'pass'")
    bench.set_judge(model_version="2")
    with pytest.raises(Refused, match="no copy of the function's source"):
        truerate.Project(tmp_path).tune(restore=True)
    assert bench.project.judge(JUDGE).model_version == "2"
