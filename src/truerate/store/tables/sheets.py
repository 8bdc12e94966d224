"""The rows of the sheets that went out to reviewers."""

from datetime import datetime

from truerate.store.table import Table
from truerate.store.tables.labels import Picked
from truerate.values import Frozen


class SheetRow(Frozen):
    """What the sheet itself must not show, or could not carry through a spreadsheet unharmed."""

    ref: str
    mode: str
    trace_id: str
    reviewer: str
    picked: Picked
    audit_id: str | None
    for_tuning: bool
    definition_hash: str
    written_at: datetime


SHEET_ROWS = Table("sheet_rows", SheetRow, key=("ref",))
