"""Measure an LLM judge against human labels, then estimate the true failure rate."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from truerate.stats.corrected import corrected_rate

__all__ = ["corrected_rate"]

# Every command imports this package first, so its names load on first use.
_HOMES = {"corrected_rate": "corrected"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"truerate.stats.{_HOMES[name]}"), name)
