"""Every argument is used or refused."""

import pytest
import typer

from truerate.app.cli.main import build_app

from support.projects import cli, write_jsonl

COMMANDS = typer.main.get_command(build_app()).commands


@pytest.mark.parametrize("name", COMMANDS)
def test_no_command_drops_one_value_of_a_repeated_option(name):
    options = [one for one in COMMANDS[name].params if one.param_type_name == "option"]
    single = [one.opts[0] for one in options if not (one.is_flag or one.multiple)]
    assert "--project" in single
    for flag in single:
        ran = cli(name, flag, "1", f"{flag}=2")
        assert ran.code == 2 and f"{flag} is given more than once" in ran.err


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("--project other status", "--project is given more than once"),
        ("status --project other", "--project is given more than once"),
        ("--version status", "--version takes no command"),
        ("init other --mode m --model x", "are given as the folder"),
        ("init --mode m --model x --slot q=input --slot q=output", "Both input and output"),
        ("report --html a.html --out b.html", "Both a.html and b.html"),
        ("compare wrong wrong --model other", "Name only one"),
        ("compare other 1 2", "no judge named 'other'"),
        ("compare --max-calls 0", "--max-calls has no effect without --model"),
        ("suggest --accept --model m", "--model has no effect with --accept"),
        ("tune --dry-run --repeat 2", "--repeat has no effect with --dry-run"),
        ("audit --labels 20 --max-cost 1", "--max-cost has no effect without --traces"),
        ("examples --repick --use a", "--repick has no effect with --use"),
        ("final --abandon --below-minimum", "--below-minimum has no effect with --abandon"),
        ("gate --sample 2000", "--sample has no effect without --traces"),
        ("disagreements --test --round 1", "--round has no effect with --test"),
        ("disagreements --reviewer a", "--reviewer has no effect without --review"),
        ("label --why because", "--why has no effect without --trace"),
        ("label --trace a --pass --queue new", "--queue has no effect with --trace"),
        ("label other --trace a --good-overall", "'other'"),
        ("label wrong --mode other", "Both wrong and other"),
        ("split wrong --mode other", "Both wrong and other"),
        ("fresh wrong --mode other", "Both wrong and other"),
        ("demo other", "are given as the folder"),
        ("difference --sample 9", "--sample has no effect without --traces"),
        ("import rows.jsonl --reviewer a", "--reviewer has no effect without --label"),
        ("import rows.jsonl --label l --labels-only --group g", "--group has no effect with"),
        ("import sheet.csv --sample 5", "--sample has no effect with a reviewer's sheet"),
    ],
)
def test_an_argument_that_would_be_ignored_is_refused(bench, monkeypatch, typed, said):
    monkeypatch.chdir(bench.root)
    write_jsonl(bench.root / "rows.jsonl", [{"input": "q", "output": "a"}])
    if "sheet.csv" in typed:
        bench.ok("import", "rows.jsonl")
        bench.ok("sheet", "sheet.csv", "--reviewer", "a")
    ran = bench.cli(*typed.split())
    assert ran.code == 2 and said in ran.err


def test_compare_takes_a_judge_and_two_of_its_rounds(bench):
    bench.add(fails=20, passes=20)
    bench.ok("tune")
    bench.add_to_prompt("Be strict.")
    bench.ok("tune")
    assert bench.ok("compare", "wrong", 1, 2) == bench.ok("compare", "wrong:1", "wrong:2")


def test_check_reads_fields_as_the_named_project_does(bench):
    rows = [
        {"ticket": n // 2, "input": "q", "output": f"a{n // 2}", "human": said, "judge": said}
        for n, said in enumerate(["pass", "pass", "fail", "fail"])
    ]
    path = write_jsonl(bench.root / "rows.jsonl", rows)
    bench.ok("import", path, "--id", "ticket")
    assert (
        bench.ok("check", path, "--label", "human", "--verdict", "judge")["catches"]["total"] == 1
    )
