"""What all commands share, and the next step that status gives."""

import json
import os
import subprocess
import sys

import pytest

from support.model_server import verdict_reply
from support.projects import TRUERATE, cli


def test_status_leads_from_nothing_to_a_rate(bench):
    def next_command():
        return bench.status()["next_step"].rsplit(": ", 1)[1]

    assert next_command() == "truerate import FILE --mode wrong --label FIELD"
    bench.add(fails=10, passes=50)
    assert next_command() == "truerate import FILE --mode wrong --label FIELD"
    bench.add_traces(["unlabelled-pass-0"])
    assert next_command() == "truerate label wrong"
    bench.wrong = set(bench.add("b", fails=30, passes=0))
    assert next_command() == "truerate tune wrong"
    bench.ok("tune")
    assert next_command() == "truerate disagreements wrong"
    bench.wrong = set()
    bench.add_to_prompt("Be strict.")
    assert next_command() == "truerate tune wrong"
    bench.ok("tune")
    assert next_command() == "truerate final wrong"
    bench.ok("final", "--yes")
    assert next_command() == "truerate estimate wrong --traces FILE"
    bench.add_to_prompt("Be stricter.")
    assert "the prompt changed" in bench.status()["next_step"]
    assert "Label 30 new traces" in bench.status()["next_step"]
    assert "truerate fresh wrong" in bench.status()["next_step"]
    assert next_command() == "truerate tune wrong --restore --dry-run"


def test_the_report_ends_with_the_summary(bench):
    bench.validate()
    bench.ok("estimate", "--traces", bench.production(10, 40))
    summary = bench.cli("report").out.split("Summary\n")[1]
    in_order = [
        *("Judge: wrong", "The answer is factually wrong.", "openai/judge-2025-01-01"),
        *("Last tuning round", "Catches real failures: 23 of 23", "Final test", "20 of 20"),
        *("Likely true failure rate: 20.0% (95% range", "Population: production, all 50 traces"),
        *("Round 1: the first round", "Next step: "),
    ]
    positions = [summary.index(part) for part in in_order]
    assert positions == sorted(positions)


def test_a_paid_run_first_says_how_many_calls_it_makes(bench):
    bench.add(fails=20, passes=20)
    assert "18 calls" in bench.cli("tune").err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["tune", "nobody"], "no judge named 'nobody'. truerate.toml has: wrong"),
        (["tune", "--fast"], "No such option"),
        (["estimate", "--sample", "0"], "--sample"),
        (["sql", "SELECT nothing FROM labels"], "nothing"),
        (["sql", "DROP VIEW labels"], "read-only"),
        (["sql", " "], "empty"),
        (["tunes"], "No such command"),
    ],
)
def test_bad_usage_exits_with_two_and_one_json_object(bench, arguments, cause):
    ran = bench.cli(*arguments, "--json")
    assert ran.code == 2
    assert cause in ran.json["message"]


def test_outside_a_project_it_says_how_to_start_one(tmp_path):
    ran = cli("status", "--project", tmp_path)
    assert ran.code == 2
    assert "truerate init" in ran.err
    assert list(tmp_path.iterdir()) == []


def test_a_reply_cannot_drive_the_terminal(bench):
    trace_ids = bench.add(fails=20, passes=20)
    bench.replies = dict.fromkeys(trace_ids, verdict_reply("Fail", "\x1b[2J[red]gone\x07"))
    bench.ok("tune")
    shown = bench.cli("disagreements").out + bench.cli("sql", "SELECT critique FROM verdicts").out
    assert "\\x1b[2J[red]gone\\x07" in shown
    assert "\x1b" not in shown


def test_commands_that_only_read_import_neither_prefect_nor_litellm(bench):
    bench.validate(20, 20)
    script = """
import sys
from truerate.app.cli.main import run
for name in ("status", "report", "agreement", "disagreements", "sql", "--help"):
    assert run([name]) == 0
assert not {"prefect", "litellm"} & sys.modules.keys()
assert run(["tune"]) == 0
assert "litellm" not in sys.modules, "every reply is cached"
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=bench.root, capture_output=True)
    assert done.returncode == 0, done.stderr


def test_output_is_utf8_in_any_locale(bench):
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    query = [*TRUERATE, "sql", "SELECT chr(233) AS letter", "--json"]
    printed = subprocess.check_output(query, cwd=bench.root, env=plain)
    assert json.loads(printed)["rows"] == [{"letter": "é"}]


def test_sql_prints_values_that_json_cannot_hold(bench):
    ran = bench.cli("sql", "SELECT 1::HUGEINT << 70, histogram(range) FROM range(3)")
    assert ran.code == 0 and str(2**70) in ran.out
    assert bench.sql("SELECT histogram(range) FROM range(2)") == [({"0": 1, "1": 1},)]
    assert "Cast it" in bench.cli("sql", "SELECT 1::HUGEINT << 70", "--json").json["message"]
