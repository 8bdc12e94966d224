"""Following the README's three ways in, each in an empty folder, with generated files."""

import re

from support.docs import ROOT, blocks, commands
from support.model_server import ModelServer, verdict_reply
from support.projects import MODEL, ids, record, trace_id_in, truth, write_jsonl

README = ROOT / "README.md"
_, CHECK, RECORDED, PROMPTED = (text for _, text in blocks(README, "console"))
((_, PYTHON),) = blocks(README, "py")


def follow_check(folder, truerate):
    """`truerate(folder, arguments, environment)` runs a command, and gives what it printed."""
    counts = {"fail,fail": 44, "fail,pass": 6, "pass,pass": 138, "pass,fail": 12}
    counts |= {",fail": 320, ",pass": 1680}
    rows = "".join(f"{row}\n" * count for row, count in counts.items())
    (folder / "results.csv").write_text(f"human,judge\n{rows}")
    (arguments,) = commands(CHECK)
    assert truerate(folder, arguments, {}).startswith(CHECK.partition("\n")[2])


def follow_recorded(folder, truerate):
    _from_labels_to_a_rate(RECORDED, folder, truerate, {})


def follow_prompted(folder, truerate):
    with ModelServer(lambda prompt: verdict_reply(truth(trace_id_in(prompt)))) as server:
        text = re.sub(r"anthropic/\S+", MODEL, PROMPTED)
        _from_labels_to_a_rate(text, folder, truerate, {"OPENAI_API_BASE": server.url})


WAYS_IN = (follow_check, follow_recorded, follow_prompted)


def _from_labels_to_a_rate(text, folder, truerate, environment):
    rows = [record(one, human=truth(one), judge=truth(one)) for one in ids("a", 20, 20)]
    lines = [",".join(rows[0]), *(",".join(row.values()) for row in rows)]
    (folder / "labelled.csv").write_text("\n".join(lines))
    live = (record(one, judge=truth(one)) for one in ids("live", 5, 45))
    write_jsonl(folder / "production.jsonl", live)
    for arguments in commands(text):
        printed = truerate(folder, arguments + ["--yes"] * (arguments == ["final"]), environment)
    assert "best guess 10.0%" in printed
