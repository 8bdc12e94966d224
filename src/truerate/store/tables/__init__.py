"""Every table, with its columns. Changing a released one needs a step in store/migrations.py."""

from typing import Any

from truerate.store.table import Table
from truerate.store.tables import (
    audits,
    estimates,
    labels,
    measurements,
    production,
    sheets,
    traces,
    tuning,
    verdicts,
)

_MODULES = (
    audits,
    estimates,
    labels,
    measurements,
    production,
    sheets,
    traces,
    tuning,
    verdicts,
)

TABLES: dict[str, Table[Any]] = {
    table.name: table
    for module in _MODULES
    for table in vars(module).values()
    if isinstance(table, Table)
}
