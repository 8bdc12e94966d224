import shutil

import pytest

from truerate.settings import edit_settings

from support.model_server import Response


def outcome(bench, *arguments):
    ran = bench.cli("gate", *arguments, "--json")
    return ran.code, ran.json.get("outcome") or ran.json.get("error") or ran.json["refused"]


def test_a_fresh_checkout_passes_with_no_data_or_key_until_the_prompt_changes(bench, monkeypatch):
    assert outcome(bench) == (1, "not_validated")
    bench.validate()
    shutil.rmtree(bench.root / "data")
    monkeypatch.delenv("OPENAI_API_KEY")
    assert outcome(bench) == (0, "passed")
    assert not (bench.root / "data").exists()
    bench.add_to_prompt("Be strict.")
    calls = len(bench.server.requests)
    ran = bench.cli("gate", "--traces", bench.production(0, 50), "--limit", "0.5")
    assert (ran.code, len(bench.server.requests)) == (1, calls)
    assert "the prompt changed" in ran.out


def test_a_judge_that_failed_its_final_test_does_not_pass(bench):
    bench.add()
    bench.ok("tune")
    bench.wrong = set(bench.within("test", "fail")[:8])
    bench.cli("final", "--yes")
    assert outcome(bench) == (1, "not_validated")


def test_over_the_limit_too_little_evidence_and_a_broken_run_are_told_apart(bench):
    edit_settings(bench.root / "truerate.toml", {("project",): {"examples_in_git": True}})
    bench.validate()
    shutil.rmtree(bench.root / "data")
    traces = ("--traces", bench.production(30, 70))
    assert outcome(bench, *traces, "--limit", "50%") == (0, "passed")
    assert outcome(bench, *traces, "--limit", "0.35") == (1, "too_little_evidence")
    assert outcome(bench, *traces, "--limit", "0.05") == (1, "over_limit")
    empty = bench.production(0, 0, prefix="empty")
    assert outcome(bench, "--traces", empty, "--limit", "0.99") == (2, "bad_input")
    new = ("--traces", bench.production(0, 10, prefix="new"), "--limit", "0.99")
    assert outcome(bench, *new, "--max-calls", 3) == (4, "incomplete")
    bench.server.reply = lambda _: Response("Hmm.")
    assert outcome(bench, *new) == (3, "too_many_no_verdicts")


@pytest.mark.parametrize("limit", [None, "10", "0", "nan", "100%", "ten"])
def test_a_missing_or_impossible_limit_is_bad_input(bench, limit):
    flags = ("--limit", limit) if limit else ()
    assert outcome(bench, "--traces", "any.jsonl", *flags) == (2, "bad_input")


def test_a_release_that_only_a_gate_has_seen_is_not_the_production_rate(bench):
    def headline():
        status = bench.status()
        assert status["estimate"]["rate"] == status["headline"]["rate"]
        return status["headline"]["rate"]

    bench.validate(20, 20)
    live, candidate = bench.production(5, 45), bench.production(25, 25, prefix="next")
    assert outcome(bench, "--traces", live, "--limit", "0.9") == (0, "passed")
    assert bench.status()["headline"] is None
    assert bench.ok("report") and bench.ok("report", "--html")
    bench.ok("estimate", "--traces", live)
    assert outcome(bench, "--traces", candidate, "--limit", "0.1") == (1, "over_limit")
    assert outcome(bench, "--traces", live, "--limit", "0.9") == (0, "passed")
    assert headline() == pytest.approx(0.1)
    bench.ok("estimate", "--traces", candidate)
    assert headline() == pytest.approx(0.5)
