"""Workbooks and CSV files with more in them than one tidy table."""

import csv
import gzip
import tracemalloc
import zipfile
from pathlib import Path

import openpyxl
import pytest

from truerate.errors import BadInput
from truerate.traces import LabelOptions, ReadOptions, draw_sample

EXPORTS = Path(__file__).parent / "exports"
HEADER = ("id", "question", "answer", "label")


def workbook(path, **tabs):
    book = openpyxl.Workbook()
    for title, rows in tabs.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "Old" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_every_tab_of_the_table_is_read_and_the_others_are_named(read, tmp_path):
    path = workbook(
        tmp_path / "a.xlsx",
        Guide=[("Mark each answer",)],
        March=[HEADER, ("a", "Open?", "Yes.", "pass")],
        Old=[HEADER, ("z", "Open?", "Maybe.", "pass")],
        April=[("April",), (*HEADER[::-1], "date"), ("fail", "No.", "Shut?", "b", "2026-04-01")],
    )
    staged, traces = read(path, labels=LabelOptions(field="label"))
    assert [(x.id, x.messages[-1].text) for x in traces] == [("a", "Yes."), ("b", "No.")]
    assert [label.value for label in staged.labels] == ["pass", "fail"]
    assert "'March', 'April'. Not read" in staged.notes[0]
    assert "other columns: 'Guide', 'Old'." in staged.notes[0]
    assert draw_sample(str(path), ReadOptions(), size=1, seed="", scratch=tmp_path).population == 2


def test_a_fault_names_its_tab(read, tmp_path):
    tabs = {"March": [HEADER, ("a", "?", "!", "pass")], "April": [HEADER, ("b", "?", "!", "so-so")]}
    with pytest.raises(BadInput, match="tab 'April', row 2: "):
        read(workbook(tmp_path / "a.xlsx", **tabs), labels=LabelOptions(field="label"))


def test_a_workbooks_escaped_line_ends_are_line_ends(read, tmp_path):
    rows = [HEADER, ("a", "Is max_x1024_y set?", "Yes._x000D_\nIt is.")]
    (trace,) = read(workbook(tmp_path / "a.xlsx", Data=rows))[1]
    assert [m.text for m in trace.messages] == ["Is max_x1024_y set?", "Yes.\r\nIt is."]


def test_a_workbook_that_unzips_to_a_gigabyte_is_refused_unread(read, tmp_path):
    path = workbook(tmp_path / "a.xlsx", Data=[HEADER, ("a", "?", "!")])
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/more.xml", "")
        archive.getinfo("xl/more.xml").file_size = 10**9
    with pytest.raises(BadInput, match="unzips to 1,000 MB"):
        read(path)


@pytest.mark.parametrize(("start", "line_end"), [(b"", b""), (b'"', b"\n")])
def test_a_gigabyte_in_one_csv_row_is_refused_in_little_memory(read, tmp_path, start, line_end):
    megabyte = gzip.compress((b"a" * 1000 + line_end) * 1000)
    path = tmp_path / "a.csv.gz"
    path.write_bytes(gzip.compress(b"question,answer\nOpen?," + start) + megabyte * 1000)
    tracemalloc.start()
    try:
        with pytest.raises(BadInput, match="line 2: it is larger than 32 MB"):
            read(path)
        assert tracemalloc.get_traced_memory()[1] < 250_000_000
    finally:
        tracemalloc.stop()


def test_a_column_that_pandas_wrote_twice_is_one(read, tmp_path):
    with (EXPORTS / "phoenix_frame.csv").open(newline="") as file:
        rows = list(csv.reader(file))
    at = rows[0].index("context.span_id")
    with (tmp_path / "spans.csv").open("w", newline="") as file:
        csv.writer(file).writerows([row[at], *row] for row in rows)
    assert read(tmp_path / "spans.csv")[1] == read(EXPORTS / "phoenix_frame.csv")[1]
