"""Recorded judges on public data, from files alone, against counts made here from those files."""

import re
from collections import Counter
from itertools import permutations

import pytest

from support.projects import cli
from support.real_data import shared_file, shared_rows

NQ301, LLMBAR = "data/nq301/data.jsonl", "data/llmbar/data.jsonl"
BETTER = r"Output \((a|b)\) is better"


@pytest.fixture
def ok(tmp_path):
    def run(*arguments):
        ran = cli("--project", tmp_path, *arguments, "--json")
        assert ran.code == 0, ran.err
        return ran.json

    return run


def add_judge(ok, name, field, *flags):
    named = ("--mode", "bad", "--definition", "It is bad.", "--judge", name)
    ok("init", *named, "--verdict-field", field, "--model-version", 1, *flags)


def rows_in(ok, split, rows):
    held = ok("sql", f"SELECT trace_id FROM splits WHERE split = '{split}'")["rows"]
    trace_ids = {one["trace_id"] for one in held}
    return [row for row in rows if row["id"] in trace_ids]


def counts(found):
    return [found[number][part] for number in ("catches", "agrees") for part in ("count", "total")]


def counted_here(pairs):
    cells, labels = Counter(pairs), Counter(label for label, _ in pairs)
    return [cells["fail", "fail"], labels["fail"], cells["pass", "pass"], labels["pass"]]


def stated(reply):
    """Without a regular expression, so that it shares no fault with the product."""
    said = [v for v, letter in (("pass", "a"), ("fail", "b")) if f"({letter}) is better" in reply]
    return said[0] if len(said) == 1 else None


def test_a_judge_is_validated_on_nq301s_three_annotators(ok):
    file, rows = shared_file(NQ301), shared_rows(NQ301)
    add_judge(ok, "gpt-4", "judges.gpt-4.verdict")
    votes = [[label for label in row["annotators"] if label] for row in rows]
    assert ok("import", file, "--label", "annotators")["labels"] == sum(map(len, votes))

    def expected(chosen):
        return counted_here([(row["human"], row["judges"]["gpt-4"]["verdict"]) for row in chosen])

    assert counts(ok("tune")) == expected(tuning := rows_in(ok, "tuning", rows))
    tested = ok("final", "--yes")
    assert counts(tested) == expected(test := rows_in(ok, "test", rows))
    assert (len(tuning) + len(test), ok("status")["judges"]["gpt-4"]["state"]) == (
        1488,
        "validated",
    )
    assert not {row["group"] for row in tuning} & {row["group"] for row in test}

    agreement = ok("agreement")
    assert counts(agreement["reviewers"][0]) == [573, 659, 713, 822]
    every = Counter(label for one in votes for label in one)
    observed = sum((a != b) / (len(one) - 1) for one in votes for a, b in permutations(one, 2))
    by_chance = 2 * every["fail"] * every["pass"] / (every.total() - 1)
    assert agreement["all_reviewers"]["alpha"]["value"] == pytest.approx(1 - observed / by_chance)
    checked = cli(
        "check", file, "--label", "annotators", "--verdict", "judges.gpt-4.verdict", "--json"
    )
    assert counts(checked.json) == expected(rows) == [582, 673, 678, 815]


def test_llmbars_twenty_judges_make_one_table(ok):
    file, rows = shared_file(LLMBAR), shared_rows(LLMBAR)
    names = {re.sub(r"[\W_]", "-", key.lower()): key for key in rows[0]["judges"]}
    for name, key in names.items():
        if key.endswith("CoT"):
            words = ("--pass-word", "a", "--fail-word", "b")
            add_judge(ok, name, f"judges.{key}.raw", "--verdict-pattern", BETTER, *words)
        else:
            add_judge(ok, name, f"judges.{key}.verdict")
    ok("import", file, "--label", "human")
    table = ok("compare", "--all")

    def verdict(row, key):
        said = row["judges"][key]
        return stated(said["raw"]) if key.endswith("CoT") else said["verdict"]

    tuning = rows_in(ok, "tuning", rows)
    expected = {
        f"{name}:1": counted_here([(row["human"], verdict(row, key)) for row in tuning])
        for name, key in names.items()
    }
    assert {one["name"]: counts(one) for one in table["judges"]} == expected
    means = {name: a / b + c / d for name, (a, b, c, d) in expected.items()}
    assert (len(means), means[table["best"]]) == (20, max(means.values()))
    assert all(one["worse"] for one in table["judges"] if one["name"].startswith("chatgpt"))


@pytest.mark.parametrize("model", ["GPT-4", "ChatGPT", "ChatGPT-0301", "PaLM2", "LLaMA2"])
def test_every_chain_of_thought_that_names_one_winner_is_read(model):
    words = ("--verdict-pattern", BETTER, "--verdict-fail-value", "b", "--verdict-pass-value", "a")
    fields = ("--label", "human", "--verdict", f"judges.{model}/CoT.raw")
    found = cli("check", shared_file(LLMBAR), *fields, *words, "--json").json
    pairs = [(r["human"], stated(r["judges"][f"{model}/CoT"]["raw"])) for r in shared_rows(LLMBAR)]
    assert counts(found) == counted_here(pairs)
    assert found["no_verdict"] == sum(verdict is None for _, verdict in pairs) <= 4
