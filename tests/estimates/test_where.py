"""A condition gives what a file of only those rows would, and never stands for all traffic."""

import csv
from datetime import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from truerate.errors import BadInput
from truerate.estimates.tables import BORROWED
from truerate.traces import (
    Choice,
    LabelOptions,
    ReadOptions,
    draw_windows,
    field_at,
    read_source,
    staged_traces,
)

from support import slices
from support.projects import JUDGE, Bench, ids, record, truth, write_jsonl
from support.recorded import Recorded, scored

ROWS = [record(f"t{n}", system="AB"[n % 4 == 0], turns=n % 10) for n in range(400)]


def save(folder, kind, rows):
    path = folder / f"rows.{kind}"
    if kind == "parquet":
        pq.write_table(pa.Table.from_pylist(rows), path)
    elif kind == "csv":
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
    else:
        write_jsonl(path, rows)
    return str(path)


def read(source, scratch, size=None, **options):
    choice = Choice(size, "seed")
    return read_source(str(source), ReadOptions(**options), scratch=scratch, choice=choice)


@pytest.mark.parametrize("size", [None, 20])
@pytest.mark.parametrize("kind", ["jsonl", "csv", "parquet"])
def test_a_condition_reads_what_a_file_of_those_rows_would(tmp_path, kind, size):
    wanted = [row for row in ROWS if row["system"] == "B" and row["turns"] >= 4]
    alone = read(save(tmp_path, kind, wanted), tmp_path, size)
    found = read(save(tmp_path, kind, ROWS), tmp_path, size, where="System = B and turns >= 4")
    assert found.population == len(wanted) == 60
    assert list(staged_traces(found.path)) == list(staged_traces(alone.path))


@pytest.mark.parametrize("size", [None, 20])
@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("sytem != B", "no field 'sytem'"),
        ("system = b", "None of the 400 rows"),
        ("system < 3", "line 1: its 'system' is no number"),
    ],
)
def test_a_condition_that_fits_no_row_is_refused(tmp_path, size, where, cause):
    with pytest.raises(BadInput, match=cause):
        read(save(tmp_path, "jsonl", ROWS), tmp_path, size, where=where)


@pytest.mark.parametrize("size", [None, 1000])
def test_labels_in_a_file_of_their_own_follow_their_traces(tmp_path, size):
    (folder := tmp_path / "export").mkdir()
    write_jsonl(folder / "traces.jsonl", ROWS)
    write_jsonl(folder / "labels.jsonl", [{"id": row["id"], "human": "fail"} for row in ROWS])
    found = read(folder, tmp_path, size, where="system = B", labels=LabelOptions(field="human"))
    assert {label.trace_id for label in found.labels} == {row["id"] for row in ROWS[::4]}


def test_a_window_holds_only_the_rows_that_meet_the_condition(tmp_path):
    rows = [row | {"time": f"2026-03-0{1 + n // 300}T10:00"} for n, row in enumerate(ROWS)]
    days = [(datetime(2026, 3, day), datetime(2026, 3, day + 1)) for day in (1, 2, 3)]
    samples, _ = draw_windows(
        save(tmp_path, "jsonl", rows),
        ReadOptions(where="system = B"),
        size=10,
        seeds=dict.fromkeys(days, "seed"),
        scratch=tmp_path,
    )
    assert [(one.population, one.unreadable) for one in samples] == [(75, 0), (25, 0), (0, 0)]


def test_a_folder_with_one_file_a_system_imports_as_it_is(tmp_path):
    bench = Recorded(tmp_path)
    for system in ("a", "b"):
        (tmp_path / "runs" / system).mkdir(parents=True)
        rows = [record(f"q{n}") | {"output": f"{system} says {n}"} for n in range(3)]
        write_jsonl(tmp_path / "runs" / system / "out.jsonl", rows)
    assert "--id source_file,id" in bench.cli("import", tmp_path / "runs").err
    assert bench.ok("import", tmp_path / "runs", "--id", "source_file,id")["traces"] == 6
    assert bench.ok("import", tmp_path / "runs" / "*" / "out.jsonl")["traces"] == 0
    assert bench.sql("SELECT trace_id, source_file, fields FROM traces ORDER BY 1")[3] == (
        "b/out.jsonl,q0",
        "b/out.jsonl",
        '{"id":"q0"}',
    )
    only_b = read(tmp_path / "runs", tmp_path, 2, where="source_file contains b/")
    assert only_b.population == 3


def test_a_rows_own_source_file_comes_before_its_files_name(tmp_path):
    rows = [record("one", source_file="manual.pdf"), record("two")]
    for size in (None, 5):
        found = read(save(tmp_path, "jsonl", rows), tmp_path, size, where="source_file=rows.jsonl")
        assert [trace.id for trace in staged_traces(found.path)] == ["two"]


def test_a_part_of_the_traffic_never_becomes_the_headline(tmp_path):
    bench = Recorded(tmp_path)
    bench.validate(scored)
    good = [scored(one) | {"env": "prod"} for one in ids("live", 20, 380)]
    # The judge passes all of these failures.
    missed = [scored(one, 0.9) | {"env": "beta"} for one in ids("beta", 60, 40)]
    live = bench.write("live", good + missed)
    whole = bench.ok("estimate", "--traces", live)
    part = bench.ok("estimate", "--traces", live, "--where", "env = prod")
    assert (part["population"], part["sampled"], part["flagged"]) == ("part", 400, 20)
    assert (BORROWED in part["caveats"], BORROWED in whole["caveats"]) == (True, False)

    bench.ok("audit", "--traces", live, "--where", "env = beta", "--labels", 100)
    bench.label([one for (one,) in bench.sql("SELECT trace_id FROM audit_draws")], picked="audit")
    assert bench.ok("audit", "--where", "env=='beta'")["rate"] == pytest.approx(0.6)
    assert "only the traces where env = beta" in bench.cli("audit").out
    again = bench.ok("estimate", "--traces", live, "--where", " env in (beta)")
    assert (again["basis"], again["rate"]) == ("own_audit", pytest.approx(0.6))
    status = bench.status()
    assert (status["state"], status["headline"]["rate"]) == ("validated", whole["rate"])
    assert bench.ok("estimate", "--traces", live)["rate"] == whole["rate"]
    refused = bench.cli("estimate", "--traces", live, "--where", "judge.score > 0.2")
    assert (refused.code, "holds a judge's verdicts" in refused.err) == (2, True)


def test_a_part_takes_its_own_labels_from_an_audit_where_the_test_lacks_its_field(tmp_path):
    project = slices.validated(tmp_path)
    live = slices.rows("live", {"a": 500}, 0.3, env="prod") + slices.rows("b", {"c": 300}, env="x")
    project.audit(traces=live, labels=150)
    slices.label_audits(project)
    found = project.estimate(traces=live, where="env = prod")
    assert (found.basis, BORROWED in found.caveats) == ("recent_audits", False)
    assert 0.15 < found.low < 0.3 < found.high < 0.45
    with pytest.raises(BadInput, match='id = "source_file,id" under'):
        project.estimate(traces=[live[0], live[1] | {"id": live[0]["id"]}])


def test_a_gate_on_a_part_names_the_audit_of_that_part(tmp_path):
    live = slices.rows("live", {"a": 50, "c": 50})
    found = slices.validated(tmp_path).gate(traces=live, where="system_name=c", limit=0.5)
    assert "where='system_name = c'" in str(found).splitlines()[0]


@pytest.mark.parametrize(
    ("given", "field", "prompt"),
    [
        ({"system": "gpt-4o"}, "gpt-4o", None),
        ({"System": "Model B"}, "Model B", None),
        ({"system": "our new one", "system_prompt": "Be brief."}, "our new one", "Be brief."),
        ({"system": "Be brief"}, None, "Be brief"),
    ],
)
def test_a_systems_name_is_a_field_which_reviewers_do_not_see(tmp_path, given, field, prompt):
    (trace,) = staged_traces(read(save(tmp_path, "jsonl", [record("t", **given)]), tmp_path).path)
    assert field_at(trace.fields, "system") == field
    assert next((one.text for one in trace.messages if one.role == "system"), None) == prompt


def test_a_condition_is_checked_before_any_call(tmp_path, server):
    bench = Bench(tmp_path, server)
    pool = [record(one, lang="de" if truth(one) == "fail" else "en") for one in ids("p", 5, 20)]
    bench.ok("import", write_jsonl(tmp_path / "pool.jsonl", pool))
    for arguments in (("suspects",), ("audit", "--traces", tmp_path / "pool.jsonl")):
        ran = bench.cli(*arguments, "--where", "language = de")
        assert (ran.code, "'language'" in ran.err, server.prompts) == (2, True, [])
    assert bench.ok("suspects", JUDGE, "--where", "lang = de")["judged"] == 5
