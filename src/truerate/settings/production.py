"""The tables that set up production: sources and schedules."""

from truerate.values import Frozen


class ProductionSettings(Frozen):
    """The production tables, which sit at the top level of truerate.toml."""
