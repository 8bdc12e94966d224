"""The five commands and the monitor of docs/platforms.md, on a real Phoenix server."""

from datetime import datetime, timedelta

from truerate.deployments import run_flow
from truerate.flows import monitor
from truerate.settings import edit_settings

from support.platform_replies import relayed_to, serving
from support.platform_traffic import FIRST_DAY, fill_phoenix, generate
from support.projects import DEFINITION, cli

SOURCE = "phoenix://support"


def assert_describes(found, traces):
    assert found["sampled"] == len(traces)
    assert found["flagged"] == sum(one.flagged for one in traces)
    assert found["low"] < sum(one.fails for one in traces) / len(traces) < found["high"]
    assert found["high"] - found["low"] < 0.2


def test_five_commands_give_a_true_rate_and_a_monitor_follows_it(phoenix, tmp_path, monkeypatch):
    traces = generate(2, 5000, labelled=200, failing=0.4)
    fill_phoenix("support", traces, tools=False)

    def ok(*arguments):
        ran = cli("--project", tmp_path, *arguments, "--json")
        assert ran.code == 0, ran.out + ran.err
        return ran.json

    judge = ("--verdict-field", "scores.grounded", "--fail-below", 0.5, "--model-version", 1)
    ok("init", "--mode", "wrong", "--definition", DEFINITION, *judge)
    ok("import", SOURCE, "--label", "correct")
    ok("tune")
    # A slip in the address must not cost the test set, which the next line still has.
    assert cli("--project", tmp_path, "run", "--yes", "--traces", "phoenix://suport").code == 2
    assert ok("sql", "FROM final_tests")["rows"] == []
    assert ok("final", "--yes")["outcome"] == "validated"
    assert_describes(ok("estimate", "--traces", SOURCE), traces)

    start, end = (FIRST_DAY + timedelta(days=days) for days in (3, 4))
    edit_settings(tmp_path / "truerate.toml", {("monitors", "daily"): {"source": SOURCE}})
    with serving(relayed_to(phoenix)) as relay:
        monkeypatch.setenv("PHOENIX_ENDPOINT", relay.url)
        run_flow(monitor, str(tmp_path), "daily", end.replace(tzinfo=None))

    (window,) = ok("sql", "FROM windows")["rows"]
    assert_describes(window, [one for one in traces if start <= one.time < end])
    asked = [one.url.params for one in relay.requests if one.url.path.endswith("/traces")]
    assert {
        (datetime.fromisoformat(one["start_time"]), datetime.fromisoformat(one["end_time"]))
        for one in asked
    } == {(start, end)}
    spent = "SELECT sum(input_tokens + output_tokens) AS tokens, sum(cost) AS cost FROM runs"
    assert ok("sql", spent)["rows"] == [{"tokens": 0, "cost": 0}]
