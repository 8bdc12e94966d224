"""Writing cells that a spreadsheet shows as text and never runs."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

# Excel cuts a cell at 32,767 UTF-16 units, and a character can take two.
CELL_CHARACTERS = 16_000
_LOOKS_LIKE_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_WIDTHS = {"id": 16, "label": 9, "why": 36, "close_call": 11, "reviewer": 12, "ref": 18}
_CHOICES = {"label": '"pass,fail"', "close_call": '"yes,no"'}


def guarded(text: str) -> str:
    return f"'{text}" if _LOOKS_LIKE_FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text.removeprefix("'") if _LOOKS_LIKE_FORMULA.match(text) else text


def write_csv(path: Path, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    # Without the byte-order mark, Excel reads UTF-8 as a legacy encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        # Every cell is quoted, so that a program which splits on semicolons finds no formula.
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerows([guarded(_visible(cell)) for cell in row] for row in (header, *rows))


def write_xlsx(path: Path, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Labels", "C2"
    wrapped, bold = Alignment(wrap_text=True, vertical="top"), Font(bold=True)
    for number, row in enumerate((header, *rows), 1):
        for column, text in enumerate(row, 1):
            cell = sheet.cell(number, column, _visible(text) or None)
            if text:
                cell.data_type = "s"
            # As text, what a reviewer types is not taken for a formula, a number or a date either.
            cell.number_format, cell.alignment = "@", wrapped
    for column, name in enumerate(header, 1):
        letter = get_column_letter(column)
        sheet.cell(1, column).font = bold
        sheet.column_dimensions[letter].width = _WIDTHS.get(
            name, 20 if name.startswith("label") else 70
        )
        if (kind := name.partition(" ")[0]) in _CHOICES:
            choices = DataValidation(type="list", formula1=_CHOICES[kind], allow_blank=True)
            choices.add(f"{letter}2:{letter}{len(rows) + 1}")
            sheet.add_data_validation(choices)
    book.save(path)


def _visible(text: str) -> str:
    return _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
