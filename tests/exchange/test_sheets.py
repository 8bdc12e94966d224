import csv
import io
import re

import openpyxl
import pytest

from truerate.settings import edit_settings

from support.projects import ids, record, truth, write_jsonl

AWKWARD_IDS = ["007", "1e5", "1234567890123456789", "=1+1", "-5", "Mar-1"]


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def as_csv(rows, delimiter=",", header=lambda name: name):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerows([map(header, rows[0]), *(row.values() for row in rows)])
    return text.getvalue()


def sheet(bench, name="out.csv", *flags, reviewer="second"):
    bench.ok("sheet", bench.root / name, "--reviewer", reviewer, *flags)
    return bench.root / name


def fill(path, label):
    path.write_text(as_csv([row | {"label": label(row["id"])} for row in read_csv(path)]))
    return path


def stored(bench):
    return bench.sql("SELECT trace_id, label, reviewer, reason, close_call FROM labels ORDER BY 1")


def test_a_sheet_reads_the_same_however_it_was_saved(bench):
    bench.add_traces(ids("a", 3, 3))
    rows = [
        row | {"label": truth(row["id"]), "why": "Trop tôt; vraiment,\nnon", "close_call": "x"}
        for row in read_csv(sheet(bench))
    ]
    rows[0]["label"] = ""
    shouting = [row | {"label": f" {row['label'].upper()} "} for row in rows]
    path = bench.root / "back.csv"
    path.write_text(as_csv(rows))
    assert bench.ok("import", path)["labels"] == 5
    clean = stored(bench)
    assert clean == sorted(
        (row["id"], row["label"], "second", "Trop tôt; vraiment,\nnon", True) for row in rows[1:]
    )
    for saved in (
        as_csv(rows, ";").encode("utf-8-sig"),
        as_csv(rows, "\t").encode("utf-16"),
        as_csv(rows).replace("\n", "\r\n").encode(),
        as_csv(shouting, header=lambda name: f" {name.title().replace('_', ' ')} ").encode(),
        f"Labels, week 3;;\n\n{as_csv(rows[::-1], ';')};;;\n\n".encode(),
    ):
        path.write_bytes(saved)
        again = bench.ok("import", path)
        assert (again["labels"], again["known_labels"]) == (0, 5)
    assert stored(bench) == clean


def test_labels_find_their_traces_after_a_spreadsheet_rewrites_the_ids(bench):
    bench.ok("import", write_jsonl(bench.root / "t.jsonl", map(record, AWKWARD_IDS)))
    rows = [row | {"id": "1.23457E+18", "label": "fail"} for row in read_csv(sheet(bench))]
    (bench.root / "out.csv").write_text(as_csv(rows))
    bench.ok("import", bench.root / "out.csv")
    assert [row[0] for row in stored(bench)] == sorted(AWKWARD_IDS)


def test_no_cell_is_a_formula_and_text_comes_back_unchanged(bench):
    bench.ok("import", write_jsonl(bench.root / "t.jsonl", map(record, AWKWARD_IDS)))
    rows = read_csv(sheet(bench, reviewer="=cmd"))
    assert not any(cell.startswith(("=", "-")) for row in rows for cell in row.values())
    book = openpyxl.load_workbook(sheet(bench, "out.xlsx", reviewer="=cmd"))
    _, *cells = book.active.iter_rows()
    assert sorted(row[0].value for row in cells) == sorted(AWKWARD_IDS)
    assert {cell.data_type for row in cells for cell in row if cell.value} == {"s"}
    for row in cells:
        row[1].value, row[2].value = "Problem", "=SUM(A1) was shown"
        row[2].data_type = "s"
    book.save(bench.root / "out.xlsx")
    bench.ok("import", bench.root / "out.xlsx")
    expected = [(one, "fail", "=cmd", "=SUM(A1) was shown", False) for one in sorted(AWKWARD_IDS)]
    assert stored(bench) == expected
    assert bench.ok("import", fill(bench.root / "out.csv", lambda _: "fail"))["labels"] == 0


def test_a_long_trace_runs_on_in_further_cells_and_hidden_fields_stay_hidden(bench):
    long = record("a", output="x\x1b" + "y" * 40_000, recorded_verdict="VERDICT")
    bench.ok("import", write_jsonl(bench.root / "t.jsonl", [long]))
    _, row = openpyxl.load_workbook(sheet(bench, "out.xlsx")).active.iter_rows(values_only=True)
    cells = [cell or "" for cell in row]
    assert max(map(len, cells)) <= 32_767
    assert "x\\x1b" + "y" * 40_000 in "".join(cells)
    assert "VERDICT" not in "".join(cells)


def test_two_reviewers_get_different_traces_unless_they_are_to_overlap(bench):
    bench.add_traces(ids("a", 5, 5))
    first = {row["id"] for row in read_csv(sheet(bench, "1.csv", "--size", 5, reviewer="one"))}
    second = {row["id"] for row in read_csv(sheet(bench, "2.csv", "--size", 5, reviewer="two"))}
    both = {row["id"] for row in read_csv(sheet(bench, "3.csv", "--size", 5, "--overlap"))}
    assert (len(first | second), both) == (10, first)


def test_a_sheet_of_conflicts_settles_them_even_with_the_reviewers_earlier_word(bench):
    bench.add_traces(["a-fail-0"])
    bench.ok("import", fill(sheet(bench), truth))
    bench.label(["a-fail-0"], "pass")
    assert bench.members.by_id["a-fail-0"].conflict
    path = fill(sheet(bench, "conflicts.csv", "--queue", "conflicts"), truth)
    assert [bench.ok("import", path)["labels"] for _ in range(2)] == [1, 0]
    assert bench.members.by_id["a-fail-0"].label == "fail"
    assert bench.sql("SELECT picked FROM labels ORDER BY label_id")[-1] == ("conflict",)


def test_a_sheet_for_tuning_stays_out_of_the_test(bench):
    bench.add_traces(ids("a", 10, 10))
    bench.ok("import", fill(sheet(bench, "out.csv", "--for-tuning"), truth))
    bench.ok("split")
    assert len(bench.within("tuning")) == 20


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"label": "maybe"}, "'maybe'"),
        ({"label": "yes"}, "--fail-value"),
        ({"ref": "tr-row-0"}, "`ref`"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(bench, change, cause):
    bench.add_traces(ids("a", 1, 1))
    rows = [row | {"label": "pass", "trace": ""} for row in read_csv(sheet(bench))]
    (bench.root / "out.csv").write_text(as_csv([rows[0], rows[1] | change]))
    ran = bench.cli("import", bench.root / "out.csv")
    assert (ran.code, stored(bench)) == (2, [])
    assert "out.csv, line 3" in ran.err
    assert cause in ran.err


def test_a_sheet_never_replaces_a_file(bench):
    bench.add_traces(ids("a", 1, 1))
    before = sheet(bench).read_bytes()
    assert bench.cli("sheet", bench.root / "out.csv", "--reviewer", "x").code == 2
    assert (bench.root / "out.csv").read_bytes() == before


def test_reasons_on_a_sheet_are_redacted(bench):
    edit_settings(bench.root / "truerate.toml", {("project",): {"redact": [r"\S+@\S+"]}})
    bench.add_traces(["a-fail-0"])
    (row,) = read_csv(sheet(bench))
    (bench.root / "out.csv").write_text(
        as_csv([row | {"label": "fail", "why": "Shows a@b.example"}])
    )
    bench.ok("import", bench.root / "out.csv")
    assert stored(bench)[0][3] == "Shows [redacted]"


def test_an_audit_is_labelled_blind_on_a_sheet_and_its_labels_never_enter_a_test(bench):
    bench.validate(25, 25)
    bench.ok("estimate", "--traces", bench.production(10, 50))
    bench.ok("audit", "--labels", 20)
    path = sheet(bench, "out.csv", "--queue", "audit")
    assert not {"flagged", "verdict", "audit", "critique"} & set(
        re.findall(r"\w+", path.read_text())
    )
    assert bench.ok("import", fill(path, truth))["labels"] == 20
    query = "SELECT picked, count(audit_id) FROM labels WHERE reviewer = 'second' GROUP BY 1"
    assert bench.sql(query) == [("audit", 20)]
    assert bench.within("reserve") == []


def test_suspects_stay_out_of_the_test_even_if_their_sheet_loses_its_references(bench):
    bench.validate(25, 25)
    bench.add_traces(ids("b", 3, 3))
    bench.ok("estimate")
    rows = read_csv(sheet(bench, "out.csv", "--queue", "suspects"))
    (bench.root / "out.csv").write_text(as_csv([{"id": r["id"], "label": "fail"} for r in rows]))
    assert bench.ok("import", bench.root / "out.csv", "--label", "label")["labels"] == len(rows)
    assert not any(bench.members.by_id[row["id"]].blind for row in rows)
