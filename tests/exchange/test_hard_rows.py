"""Rows that are awkward to read never leave a number unseen."""

from support.projects import ids, record, truth, write_jsonl


def labelled(trace_ids):
    return [record(trace_id, label=truth(trace_id)) for trace_id in trace_ids]


def import_skipping(bench, rows):
    path = write_jsonl(bench.root / "rows.jsonl", rows)
    return bench.cli("import", path, "--label", "label", "--skip-bad", "--json")


def test_an_id_labelled_both_ways_keeps_every_vote(bench):
    rows = [record("a", label=label) for label in ("fail", "pass", "fail")]
    found = import_skipping(bench, rows + labelled(["b-pass-0"] * 2)).json
    assert (found["labels"], found["fail_labels"], found["skipped"]) == (4, 2, 0)
    assert bench.sql("SELECT count(DISTINCT reviewer) FROM labels") == [(3,)]
    assert import_skipping(bench, rows).json["labels"] == 0


def test_a_label_that_cannot_be_read_is_never_skipped(bench):
    ran = import_skipping(bench, [*labelled(ids("a", 20, 20)), record("b", label="unsure")])
    assert ran.code == 2 and "line 41: the label 'unsure'" in ran.err and "--fail-value" in ran.err


def test_labels_are_not_imported_from_what_many_bad_rows_leave(bench):
    first = labelled(ids("a", 20, 20))
    again = [row | {"output": "Another system's answer."} for row in first]
    ran = import_skipping(bench, first + again)
    assert ran.code == 2 and "40 bad rows" in ran.err and "--id" in ran.err
    assert bench.sql("SELECT count(*) FROM traces") == [(0,)]
    assert import_skipping(bench, first + again[:2]).json["skipped"] == 2


def test_an_open_quote_in_a_log_is_no_half_written_last_line(bench):
    path = bench.root / "log.csv"
    path.write_text("\n".join(["input,output", "q,a", 'q,"a', *(f"q{n},a" for n in range(50))]))
    ran = bench.cli("audit", "--traces", path)
    assert ran.code == 2 and "line 3: a quote is never closed" in ran.err
