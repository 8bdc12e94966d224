"""Keys stay in the environment, and traces stay out of git."""

import json
import os
import shutil
import subprocess

import pyarrow.parquet as pq
import pytest

from truerate.settings import edit_settings

from support.model_server import Response
from support.projects import TRUERATE, ids, record, truth, write_jsonl

KEY = "sk-test-4f9a1c77d20e48b6a3c5"


def contents(path):
    if path.suffix == ".parquet":
        return str(pq.read_table(path).to_pylist()).encode()
    return path.read_bytes()


def test_a_key_reaches_the_provider_and_no_file_log_or_prefect_record(bench):
    bench.add(fails=20, passes=20)
    bench.ok("split")
    run = [*TRUERATE, "run", "--yes", "--traces", bench.production(2, 18)]

    def output_of_run():
        environment = os.environ | {"OPENAI_API_KEY": KEY}
        ran = subprocess.run(run, cwd=bench.root, env=environment, capture_output=True, text=True)
        return ran.returncode, ran.stdout + ran.stderr

    # Providers do quote the key back when they reject it.
    rejection = Response(f"Incorrect API key provided: {KEY}", status=401)
    bench.replies = {bench.within("test")[0]: rejection}
    stopped, first_output = output_of_run()
    bench.replies = {}
    finished, second_output = output_of_run()

    assert (stopped, finished) == (2, 0), first_output + second_output
    assert KEY in str(bench.server.requests[0].headers)
    assert KEY not in first_output + second_output
    files = [path for path in bench.root.rglob("*") if path.is_file()]
    assert any(path.name == "prefect.db" for path in files)
    assert [path for path in files if KEY.encode() in contents(path)] == []


def git(bench, *arguments):
    return subprocess.check_output(["git", "-C", bench.root, *arguments], text=True)


def tracked_with_text(bench):
    git(bench, "init", "-q")
    git(bench, "add", "-A")
    names = git(bench, "ls-files", "-z").split("\0")[:-1]
    assert "truerate.lock" in names
    return [name for name in names if b"PRIVATE" in contents(bench.root / name)]


def private_file(folder, trace_ids, labelled=True):
    rows = [
        record(one, output=f"PRIVATE answer {one}.", note=f"PRIVATE note {one}")
        | ({"label": truth(one), "why": f"It says PRIVATE answer {one}."} if labelled else {})
        for one in trace_ids
    ]
    return write_jsonl(folder / f"{trace_ids[0]}.jsonl", rows)


def import_labelled(bench):
    file = private_file(bench.root.parent, ids("a", 50, 50))
    bench.ok("import", file, "--label", "label", "--why", "why")


def validated(bench):
    import_labelled(bench)
    bench.ok("tune")
    bench.ok("final", "--yes")
    return bench.status()["fingerprint"]


@pytest.mark.parametrize("data", ["data", "shared/store"])
def test_the_whole_method_puts_no_trace_text_in_git(bench, monkeypatch, data):
    monkeypatch.setenv("TRUERATE_DATA_DIR", data)
    (bench.root / "shared/store").mkdir(parents=True)
    (bench.root / "shared/store/ours.txt").write_text("It belongs in git.")
    validated(bench)
    live = private_file(bench.root.parent, ids("live", 10, 30), labelled=False)
    bench.ok("estimate", "--traces", live)
    bench.ok("audit", "--labels", 10)
    sheet, page = bench.root / "for [Ann].csv", bench.root / "flagged.html"
    bench.ok("sheet", sheet, "--reviewer", "ann", "--queue", "audit")
    bench.ok("report", "--html")
    bench.ok("report", "--out", page, "--with-text")
    bench.ok("export", bench.root / "views")
    bench.ok("export", bench.root / "texts", "--with-text")
    assert "PRIVATE" in sheet.read_text() and "PRIVATE" in page.read_text()
    assert tracked_with_text(bench) == []
    assert {"report.html", "shared/store/ours.txt"} < {*git(bench, "ls-files").split()}


def test_a_checkout_knows_its_judge_and_never_judges_without_the_examples(bench):
    fingerprint, path = validated(bench), bench.prompt_path.with_suffix(".examples.json")
    tested, request = path.read_text(), bench.ok("tune", "--dry-run")["request"]
    bench.ok("examples", "--use", bench.within("examples")[0])
    shutil.rmtree(bench.root / "data")
    assert "the examples changed" in bench.cli("gate").out
    path.write_text(tested)
    assert bench.ok("gate")["passed"]
    assert (bench.status()["state"], bench.status()["fingerprint"]) == ("validated", fingerprint)
    assert bench.ok("report")["judges"]["wrong"]["state"] == "validated"

    calls, gate = len(bench.server.requests), ("gate", "--traces", bench.production(0, 50))
    assert "examples_in_git" in bench.refused("examples_absent", *gate, "--limit", 0.5)
    assert len(bench.server.requests) == calls

    import_labelled(bench)
    assert bench.ok("tune", "--dry-run")["request"] == request
    assert bench.ok(*gate, "--limit", 0.5)["passed"]


def test_examples_go_into_git_and_out_again_and_the_version_stays(bench):
    fingerprint = validated(bench)
    for in_git, holders in ((True, ["prompts/wrong.examples.json"]), (False, [])):
        edit_settings(bench.root / "truerate.toml", {("project",): {"examples_in_git": in_git}})
        assert ("--rewrite" in bench.cli("tune").err) != in_git
        bench.ok("examples", "--rewrite")
        assert tracked_with_text(bench) == holders
        assert bench.status()["fingerprint"] == fingerprint


def test_examples_keep_their_text_when_their_labels_change_before_a_round(bench):
    import_labelled(bench)
    picked = bench.ok("examples", "--repick")["examples"]
    bench.label([picked[0]["trace_id"]], reason="Another reason.")
    assert bench.ok("examples")["examples"] == picked
    assert "PRIVATE" in json.dumps(picked)
