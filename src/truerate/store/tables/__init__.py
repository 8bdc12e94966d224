"""Every table, with its columns. Changing a released one needs a step in store/migrations.py."""

from typing import Any

from truerate.store.table import Table
from truerate.store.tables import estimates, labels, measurements, production, traces, verdicts

_MODULES = (
    estimates,
    labels,
    measurements,
    production,
    traces,
    verdicts,
)

TABLES: dict[str, Table[Any]] = {
    table.name: table
    for module in _MODULES
    for table in vars(module).values()
    if isinstance(table, Table)
}
