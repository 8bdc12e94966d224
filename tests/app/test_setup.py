"""truerate init, and mistakes in a project's files."""

import pytest

from support.projects import cli, record, trace_id_in, truth

OWN_PROMPT = 'Q: {question}\nA: {{answer}}\nIs it right? Say Yes or No, not {"ok": true}.\n'
OWN_FLAGS = ("--slot", "question=input", "--slot", "answer=output")
OWN_WORDS = ("--pass-word", "Yes", "--fail-word", "No")


def test_a_users_own_prompt_runs_with_nothing_added(bench, tmp_path):
    (tmp_path / "mine.txt").write_text(OWN_PROMPT)
    own = ("--judge", "mine", "--prompt", tmp_path / "mine.txt", *OWN_FLAGS, *OWN_WORDS)
    bench.ok("init", "--mode", "wrong", *bench.model_flags, *own)
    bench.add(fails=20, passes=20)
    bench.server.reply = lambda text: "No, sorry." if truth(trace_id_in(text)) == "fail" else "Yes."
    tuned = bench.ok("tune", "mine")
    assert (tuned["catches"]["count"], tuned["agrees"]["count"]) == (9, 9)
    row = record(bench.judged_ids[0])
    expected = OWN_PROMPT.replace("{question}", row["input"]).replace("{{answer}}", row["output"])
    assert bench.server.requests[0].body == {
        "model": "judge-2025-01-01",
        "messages": [{"role": "user", "content": expected}],
    }


@pytest.mark.parametrize(
    ("prompt", "flags", "cause"),
    [
        (OWN_PROMPT, OWN_FLAGS[:2], "mine.txt, line 2: nothing fills the placeholder {{answer}}"),
        ("Is it right?", (), "mine.txt has no place for the trace"),
        (OWN_PROMPT, ("--slot", "question"), "NAME=SOURCE"),
        (OWN_PROMPT, (*OWN_FLAGS, "--pass-word", "Yes"), "pass_words and fail_words go together"),
        ("{{trace}}", ("--inputs", "reference"), "Make them: conversation, reference"),
        (None, (), "mine.txt: No such file"),
        ("{{trace}}", ("--judge", "../up"), "an id is made of letters"),
    ],
)
def test_a_bad_init_names_the_cause_and_writes_nothing(tmp_path, prompt, flags, cause):
    if prompt is not None:
        (tmp_path / "mine.txt").write_text(prompt)
    named = ("--mode", "m", "--definition", "d", "--model", "x", "--prompt", tmp_path / "mine.txt")
    ran = cli("init", tmp_path / "new", *named, *flags)
    assert ran.code == 2
    assert cause in ran.err
    assert not (tmp_path / "new").exists()


def test_adding_a_judge_keeps_comments_and_overwrites_nothing(bench):
    settings = bench.root / "truerate.toml"
    settings.write_text("# Ours.\n" + settings.read_text())
    bench.add_to_prompt("Be strict.")
    again = ("init", "--mode", "wrong", *bench.model_flags)
    assert "already has the judge" in bench.cli(*again).err
    assert "in other words" in bench.cli(*again, "--judge", "b", "--definition", "New.").err
    (bench.root / "prompts" / "b.md").write_text("Mine {{trace}}")
    assert "already there" in bench.cli(*again, "--judge", "b").err
    bench.ok(*again, "--judge", "c")
    assert settings.read_text().startswith("# Ours.\n")
    assert bench.prompt_path.read_text().startswith("Be strict.")


def test_a_definition_stays_text_in_the_settings(tmp_path):
    definition = 'It says "no" \\ refuses.\n[judges.x] # {{trace}}'
    assert (
        cli("init", tmp_path, "--mode", "m", "--definition", definition, "--model", "x").code == 0
    )
    assert f"Failure mode: m. {definition}" in cli("report", "--project", tmp_path).out


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("api_base", "api_bass", "judges.wrong.api_bass: unknown key. Did you mean api_base?"),
        ('mode = "wrong"', 'mode = "rude"', "judges.wrong.mode: there is no [modes.rude]"),
        ('mode = "wrong"', 'mode = "wrong"\nbatch = "ten"', "judges.wrong.batch: "),
        ('mode = "wrong"', "", "judges.wrong.mode: this key is required"),
        ('user_word = "user"', "user_word = user", "line 2"),
        ("prompts/wrong.md", "prompts/gone.md", "judges.wrong.prompt: there is no file"),
    ],
)
def test_a_mistyped_setting_names_the_file_and_the_key(bench, old, new, cause):
    settings = bench.root / "truerate.toml"
    settings.write_text(settings.read_text().replace(old, new))
    ran = bench.cli("status", "--json")
    assert (ran.code, ran.json["error"]) == (2, "bad_input")
    assert "truerate.toml: " in ran.err
    assert cause in ran.err


def test_files_saved_on_windows_are_the_same_judge(bench):
    bench.validate(20, 20)
    for path in [*bench.root.glob("truerate.*"), *bench.root.glob("prompts/*")]:
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert bench.status()["state"] == "validated"


def test_a_command_with_no_model_is_told_to_name_one(tmp_path):
    ran = cli("init", tmp_path, "--mode", "m", "--definition", "d", "--command", "cat")
    assert ran.code == 2 and "--command also needs a name for the model" in ran.err
