import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from truerate.exchange import import_file
from truerate.settings import edit_settings

from support.projects import MODE, ids, record, truth, write_jsonl

EXPORTS = Path(__file__).parent.parent / "traces" / "exports"


def labelled(trace_ids, **fields):
    return [record(one, label=truth(one), **fields) for one in trace_ids]


def run(bench, rows, *flags):
    return bench.cli("import", write_jsonl(bench.root / "in.jsonl", rows), *flags, "--json")


def on_disk(bench):
    files = (*bench.root.glob("data/tables/*/*"), bench.root / "truerate.toml")
    return {path: path.read_bytes() for path in files}


def test_importing_twice_changes_nothing(bench):
    rows = labelled(ids("a", 2, 3), session_id="s", note={"n": 1})
    first = run(bench, [*rows, rows[0]], "--label", "label").json
    assert (first["traces"], first["labels"], first["duplicates"]) == (5, 5, 1)
    assert "'session_id' are one group" in " ".join(first["notes"])
    before = on_disk(bench)
    again = run(bench, rows, "--label", "label").json
    assert (again["traces"], again["labels"], again["known_labels"]) == (0, 0, 5)
    assert on_disk(bench) == before


def test_two_imports_at_once_store_each_trace_once(bench):
    path = str(write_jsonl(bench.root / "in.jsonl", labelled(ids("a", 20, 20))))
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(lambda project: import_file(project, path), [bench.project] * 2))
    assert sorted(report.traces for report in reports) == [0, 40]
    assert bench.sql("SELECT count(*) FROM traces") == [(40,)]


def test_labels_may_come_in_a_second_file_and_strays_are_reported(bench):
    run(
        bench,
        [{"key": "1", "asked": "Open?", "said": "No."}],
        *("--id", "key"),
        *("--input", "asked"),
        *("--output", "said"),
    )
    (bench.root / "labels.csv").write_text("Row;Wrong?;Note\n1;yes;It is open.\n2;no;\n")
    flags = ("--id", "row", "--label", "wrong?", "--fail-value", "yes", "--why", "note")
    report = bench.ok("import", bench.root / "labels.csv", *flags, "--reviewer", "second")
    assert (report["labels"], report["labels_with_no_trace"]) == (1, 1)
    stored = bench.sql("SELECT trace_id, label, reason, reviewer FROM labels")
    assert stored == [("1", "fail", "It is open.", "second")]
    fields = bench.project.settings.fields
    assert (fields.id, fields.input, fields.output) == ("key", "asked", "said")


@pytest.mark.parametrize("flags", [(), ("--label", "human")])
@pytest.mark.parametrize("key", [{}, {"id": "stray"}])
def test_labels_with_no_text_and_no_known_trace_are_refused(bench, key, flags):
    run(bench, [record("a")])
    before = on_disk(bench)
    ran = run(bench, [key | {"human": "fail", "judge": "pass"}], *flags)
    assert (ran.code, on_disk(bench)) == (2, before)
    assert "A project needs the traces' text" in ran.err
    assert "`check`, which needs none" in ran.err


def test_an_estimate_reads_production_with_the_saved_mapping_and_redacts_it(bench):
    def renamed(one):
        return {"key": one, "asked": record(one)["input"], "said": "Ring 555-0123."}

    edit_settings(bench.root / "truerate.toml", {("project",): {"redact": [r"\d{3}-\d{4}"]}})
    rows = [renamed(one) | {"label": truth(one)} for one in ids("a", 25, 25)]
    run(bench, rows, "--id", "key", "--input", "asked", "--output", "said", "--label", "label")
    bench.ok("tune")
    bench.ok("final", "--yes")
    live = write_jsonl(bench.root / "live.jsonl", map(renamed, ids("live", 4, 16)))
    estimate = bench.ok("estimate", "--traces", live)
    assert (estimate["flagged"], estimate["sampled"]) == (4, 20)
    assert all(
        "Ring [redacted]." in sent and "555-0123" not in sent for sent in bench.server.prompts
    )


@pytest.mark.parametrize(
    ("bad", "flags", "cause"),
    [
        (record("b", label="maybe"), (), "in.jsonl, line 3"),
        (record("a-fail-0", output="Other.", label="fail"), (), "'a-fail-0' has other content"),
        (record("new-fail-0", label="pass"), (), "both pass and fail"),
        (record("b"), ("--why", "reason"), "no field 'reason'"),
        (record("b"), ("--mode", "tone"), "no failure mode named 'tone'"),
    ],
)
def test_a_bad_file_stores_nothing(bench, bad, flags, cause):
    run(bench, labelled(ids("a", 1, 1)))
    before = on_disk(bench)
    ran = run(bench, [*labelled(ids("new", 1, 1)), bad], "--label", "label", "--id", "id", *flags)
    assert (ran.code, on_disk(bench)) == (2, before)
    assert cause in ran.err


def test_a_missing_or_empty_file_is_bad_input(bench):
    assert "no file or folder" in bench.cli("import", bench.root / "gone.csv").err
    assert run(bench, []).code == bench.cli("import", bench.root / "*.csv").code == 2


def test_new_fields_are_merged_and_label_columns_never_come_back(bench):
    row = record("a", tone="fail", facts="pass", meta={"app": 1})
    run(bench, [row])
    assert run(bench, [row], "--label", "tone").json["updated_traces"] == 1
    more = row | {"meta": {"channel": "web"}, "group": "g"}
    run(bench, [more], "--label", "facts", "--reviewer", "second")
    assert bench.sql("SELECT fields, group_id FROM traces") == [
        ('{"meta":{"app":1,"channel":"web"}}', "g")
    ]


def test_a_field_that_a_judge_sees_is_part_of_the_content(bench):
    bench.set_judge(inputs=["conversation", "reference"])
    run(bench, [record("a")])
    assert run(bench, [record("a", reference="Monday")]).json["updated_traces"] == 1
    assert "another 'reference'" in run(bench, [record("a", reference="Friday")]).err
    twice = [record("b", reference="Monday"), record("b", reference="Friday")]
    assert "other content" in run(bench, twice).err
    leak = run(bench, [record("c", reference="pass")], "--label", "reference")
    assert "A judge sees the field 'reference'" in leak.err


def test_reviewers_in_one_file_who_disagree_hold_the_trace_out(bench):
    rows = [record("a", label="pass", by="first"), record("a", label="fail", by="second")]
    assert run(bench, rows, "--label", "label", "--reviewer-field", "by").json["labels"] == 2
    assert bench.members.by_id["a"].conflict


def test_labels_after_a_final_test_wait_in_the_reserve_unless_given_for_tuning(bench):
    bench.validate(25, 25)
    run(bench, labelled(["b-fail-0"]), "--label", "label")
    run(bench, labelled(["c-fail-0"]), "--label", "label", "--for-tuning")
    run(bench, labelled(["d-fail-0"]), "--label", "label", "--picked-by-verdict")
    found = [bench.members.by_id[f"{prefix}-fail-0"] for prefix in "bcd"]
    assert [(m.split, not m.blind) for m in found] == [
        ("reserve", False),
        ("tuning", False),
        ("tuning", True),
    ]


def test_a_dry_run_shows_what_the_judge_will_be_sent_and_stores_nothing(bench):
    rows = labelled(ids("a", 25, 25), context=["Parcels take a day."], hidden="NOT SHOWN")
    bench.ok("status")
    before = on_disk(bench)
    report = run(bench, rows, "--label", "label", "--dry-run").json
    assert (report["traces"], report["labels"], report["formats"]) == (50, 50, ["JSON Lines"])
    assert on_disk(bench) == before
    run(bench, rows, "--label", "label", "--for-tuning")
    bench.ok("tune")
    assert "Parcels take a day." in report["preview"]
    assert any(report["preview"] in sent for sent in bench.server.prompts)


def test_a_sample_takes_n_with_their_labels_and_the_whole_file_adds_the_rest(bench):
    rows = [{"input": f"Question {n}", "output": "No.", "label": "pass"} for n in range(100)]
    sampled = run(bench, rows, "--label", "label", "--sample", 30).json
    assert (sampled["traces"], sampled["labels"], sampled["labels_with_no_trace"]) == (30, 30, 0)
    assert run(bench, rows, "--label", "label").json["traces"] == 70


@pytest.mark.parametrize("together", [True, False])
def test_a_label_on_a_span_finds_its_trace(bench, together):
    names = ("phoenix_frame.parquet", "phoenix_annotations.csv")
    (bench.root / "export").mkdir()
    for name in names[0 if together else 1 :]:
        shutil.copy(EXPORTS / name, bench.root / "export")
    if not together:
        bench.ok("import", EXPORTS / names[0])
    assert bench.ok("import", bench.root / "export", "--label", "correct")["labels"] == 2
    query = (
        "SELECT label, content LIKE '%1042%' FROM labels JOIN traces USING (trace_id) ORDER BY 1"
    )
    assert bench.sql(query) == [("fail", True), ("pass", False)]


def test_an_export_with_labels_says_how_to_read_them(bench):
    said = bench.cli("import", EXPORTS / "mlflow.jsonl").out
    assert "MLflow" in said
    assert "--label with one of: correct" in said


def test_leaving_out_the_reviewers_name_makes_no_second_reviewer(bench):
    rows = labelled(ids("a", 1, 1))
    run(bench, rows, "--label", "label", "--reviewer", "first")
    assert run(bench, rows, "--label", "label").json["labels"] == 0
    assert run(bench, rows, "--label", "label", "--reviewer", "second").json["labels"] == 2


def test_a_file_that_reverses_a_label_says_so(bench):
    run(bench, [record("a", label="pass")], "--label", "label")
    corrected = ("--label", "label", "--reviewer", "unnamed")
    notes = run(bench, [record("a", label="fail")], *corrected).json["notes"]
    assert notes[-1].startswith("1 label replaced the opposite one")
    assert bench.members.by_id["a"].label == "fail"


def test_import_names_the_fields_that_no_judge_sees(bench):
    edit_settings(bench.root / "truerate.toml", {("judges", MODE): {"inputs": ["meta.gold"]}})
    rows = labelled(ids("a", 1, 1), history="Earlier.", meta={"gold": "Yes."})
    notes = run(bench, rows, "--label", "label").json["notes"]
    assert any(note.startswith("No judge sees these fields: history. ") for note in notes)


@pytest.mark.parametrize(
    ("words", "flags"),
    [
        (("Wrong", "OK"), ("--fail-value", "wrong")),
        ((0, 1), ("--fail-value", "0")),
        ((2, 5), ("--label-fail-below", "3")),
    ],
)
def test_a_column_with_the_labels_words_is_never_offered_to_the_judge(bench, words, flags):
    rows = [record(f"a{n}", maria=words[n % 2], lang="de", unused="") for n in range(300)]
    for row in rows[-3:]:
        row["tom"] = str(row["maria"]).upper()
    notes = " ".join(run(bench, rows, "--label", "maria", *flags, "--dry-run").json["notes"])
    assert "No judge sees these fields: lang. " in notes
    assert "look like labels too, and were not read: tom" in notes


def test_a_field_of_labels_or_reasons_cannot_be_read_as_content(bench):
    rows = labelled(ids("a", 1, 1), notes="It is wrong.")
    refused = run(bench, rows, "--label", "label", "--why", "notes", "--context", "notes")
    assert (refused.code, bench.sql("SELECT count(*) FROM traces")) == (2, [(0,)])
    assert run(bench, rows, "--label", "label").code == 0
    assert run(bench, labelled(ids("b", 1, 1)), "--context", "label").code == 2
    assert bench.sql("SELECT count(*) FROM traces") == [(2,)]
