"""The tutorial, block by block, on the public rows in the layout of the study's own files."""

from collections import Counter
from pathlib import Path

from support.docs import ROOT, blocks, commands
from support.projects import cli
from support.real_data import shared_rows

WORDS = {"pass": "Yes", "fail": "No", None: ""}


def write_public_file(name, rows, said):
    cells = ((row["group"][1:], row["input"], row["output"], WORDS[said(row)]) for row in rows)
    lines = ["id\tQuestion\tModel answer\tAcceptable?", *map("\t".join, cells)]
    Path(name).write_text("\n".join(lines), encoding="utf-8")


def gpt4(row):
    return row["judges"]["gpt-4"]["verdict"]


def test_it_leads_from_the_public_files_to_a_monitored_rate(tmp_path, monkeypatch):
    rows = shared_rows("data/nq301/data.jsonl")
    monkeypatch.chdir(tmp_path)
    write_public_file("NQ301_human.tsv", rows, lambda row: row["human"])
    write_public_file("NQ301_gpt-4.tsv", rows, gpt4)
    results = {}
    for kind, text in blocks(ROOT / "docs" / "tutorial.md", "py", "toml", "console"):
        if kind == "py":
            exec(text, {})
        elif kind == "toml":
            with Path("truerate.toml").open("a") as settings:
                settings.write(f"\n{text}")
        for arguments in commands(text):
            ran = cli(*arguments, "--json")
            assert ran.code == 0, (arguments, ran.err)
            results[arguments[0]] = ran.json

    labelled = Counter((row["human"], gpt4(row)) for row in rows if int(row["group"][1:]) <= 120)
    counts = [results["check"][name]["count"] for name in ("catches", "agrees")]
    assert counts == [labelled["fail", "fail"], labelled["pass", "pass"]]
    logs = [row for row in rows if int(row["group"][1:]) > 120]
    assert results["estimate"]["flagged"] == sum(gpt4(row) == "fail" for row in logs)
    truth = sum(row["human"] == "fail" for row in logs) / len(logs)
    headline = results["status"]["judges"]["wrong-answer"]["headline"]
    assert headline["basis"] == "weekly_labels"
    assert results["estimate"]["low"] < truth < results["estimate"]["high"]
    # The weekly draw changes with the date, and one honest range in twenty misses.
    assert abs(headline["rate"] - truth) < headline["high"] - headline["low"] < 0.3
    # `pytest -s` shows the figures that the page quotes.
    print(results["check"], results["final"], results["estimate"], headline, truth, sep="\n")
