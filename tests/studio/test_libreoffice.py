"""A reviewer's sheet, saved by a real LibreOffice, goes back in through the studio."""

import shutil
import subprocess

import pytest
from openpyxl import load_workbook

from support.projects import record, write_jsonl
from support.studio import Page

# Ids and reasons that a spreadsheet would take for a number, a date or a formula.
FILLED = {
    "007": ("Fail ", "=1+1"),
    "1e5": ("pass", 'Zwei Zeilen, "ä";\nשלם'),
    "2026-01-02": ("FAIL", "3/4"),
    "blank": (None, None),
}
FILTERS = {"xlsx": "xlsx:Calc MS Excel 2007 XML", "csv": "csv:Text - txt - csv (StarCalc):59,34,76"}


@pytest.mark.skipif(not shutil.which("soffice"), reason="There is no LibreOffice on PATH.")
@pytest.mark.parametrize("kind", FILTERS)
def test_a_sheet_saved_by_libreoffice_comes_back_whole(bench, visitor, tmp_path, kind):
    bench.ok("import", write_jsonl(tmp_path / "traces.jsonl", map(record, FILLED)))
    sheet = tmp_path / "week.xlsx"
    bench.ok("sheet", sheet, "--reviewer", "third")
    book = load_workbook(sheet)
    for trace_id, label, why, *_ in book.active.iter_rows(min_row=2):
        label.value, why.value = FILLED[trace_id.value]
        why.data_type = "s" if why.value else "n"
    book.save(sheet)

    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    saving = ["--convert-to", FILTERS[kind], "--outdir", tmp_path / "saved", sheet]
    subprocess.run(["soffice", profile, "--headless", *saving], check=True, timeout=300)
    saved = tmp_path / "saved" / f"week.{kind}"

    page = visitor.submit(visitor.open("/import"), "/import", file=(saved.name, saved.read_bytes()))
    assert "This will add 0 traces and 3 labels" in page.text
    done = Page(visitor.client.post(page.path, data={"act": "import"}))
    assert "1 row had no label" in done.text
    assert bench.sql("SELECT trace_id, label, reason, reviewer FROM labels ORDER BY 1") == [
        (trace_id, label.strip().lower(), why, "third")
        for trace_id, (label, why) in FILLED.items()
        if label
    ]
