"""Traces and labels in and out of a project: import, sheets, exports and forgetting."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.exchange.columns import columns_of
    from truerate.exchange.export import export_views
    from truerate.exchange.import_report import (
        Column,
        ImportOptions,
        ImportReport,
        PastImport,
        Withdrawn,
    )
    from truerate.exchange.importing import import_file
    from truerate.exchange.pmstack import project_for
    from truerate.exchange.pmstack_model import find_pmstack
    from truerate.exchange.sheets import write_sheet
    from truerate.exchange.withdrawing import past_imports, withdraw_import
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
