"""The worked example of the docs, on real labels and GPT-4's recorded replies."""

import json
import re
from collections import Counter

from support.model_server import ModelServer
from support.projects import cli, write_jsonl
from support.real_data import shared_rows

PROMPT = """\
Question: {question}
Gold answers: {reference}
Candidate: {answer}
Is the candidate correct? Begin with Yes or No.
"""


def prompt_for(row):
    reference = json.dumps(row["reference"], separators=(",", ":"), ensure_ascii=False)
    return PROMPT.format(question=row["input"], reference=reference, answer=row["output"])


def shown(row, *extra):
    return {name: row[name] for name in ("id", "group", "input", "output", "reference", *extra)}


def verdict(row):
    """Ten replies begin with neither word. Those are no verdict, whatever follows."""
    first_word = re.match(r"\w+", row["judges"]["gpt-4"]["raw"])[0]
    return {"Yes": "pass", "No": "fail"}.get(first_word)


def cells(rows):
    return Counter((row["human"], verdict(row)) for row in rows)


def test_the_counts_equal_an_independent_count_and_the_range_holds_the_withheld_truth(
    tmp_path, monkeypatch
):
    rows = shared_rows("data/nq301/data.jsonl")
    labelled = [row for row in rows if int(row["group"][1:]) <= 120]
    withheld = [row for row in rows if int(row["group"][1:]) > 120]
    replies = {prompt_for(row): row["judges"]["gpt-4"]["raw"] for row in rows}
    monkeypatch.chdir(tmp_path)
    (tmp_path / "grader.txt").write_text(PROMPT)
    write_jsonl(tmp_path / "labelled.jsonl", (shown(row, "human") for row in labelled))
    write_jsonl(tmp_path / "rest.jsonl", map(shown, withheld))

    def run(line, *more):
        ran = cli(*line.split(), *more, "--json")
        assert ran.code == 0, ran.err
        return ran.json

    with ModelServer(replies.get) as server:
        run(
            "init --mode wrong-answer --model openai/gpt-4 --model-version recorded-2023 --prompt "
            "grader.txt --slot question=input --slot answer=output --slot reference=reference "
            f"--pass-word Yes --fail-word No --api-base {server.url} --definition",
            "The answer is factually wrong.",
        )
        assert run("import labelled.jsonl --mode wrong-answer --label human")["labels"] == len(
            labelled
        )
        measured = {
            "tuning": run("tune wrong-answer"),
            "test": run("final wrong-answer --yes"),
        }
        found = run("estimate wrong-answer --traces rest.jsonl")
        # `pytest -s` shows the figures that the docs quote.
        print(cli("report").out, "Withheld:", Counter(row["human"] for row in withheld))

    splits = {row["trace_id"]: row["split"] for row in run("sql", "FROM splits")["rows"]}
    assert len({(row["group"], splits[row["id"]]) for row in labelled}) == 120
    for split, result in measured.items():
        counted = cells(row for row in labelled if splits[row["id"]] == split)
        for name, label in (("catches", "fail"), ("agrees", "pass")):
            total = sum(count for (human, _), count in counted.items() if human == label)
            assert (result[name]["count"], result[name]["total"]) == (counted[label, label], total)
    verdicts = Counter(map(verdict, withheld))
    assert (found["flagged"], found["no_verdict"]) == (verdicts["fail"], verdicts[None])
    assert found["sampled"] == len(withheld)
    assert (
        found["low"]
        < sum(row["human"] == "fail" for row in withheld) / len(withheld)
        < found["high"]
    )
