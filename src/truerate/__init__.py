"""Measure an LLM judge against human labels, then estimate the true failure rate."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from truerate.stats import audited_rate, corrected_rate, plan_audit

__all__ = ["audited_rate", "corrected_rate", "plan_audit"]

# Every command imports this package first, so its names load on first use.
_HOMES = {"audited_rate": "audited", "corrected_rate": "corrected", "plan_audit": "allocation"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"truerate.stats.{_HOMES[name]}"), name)
