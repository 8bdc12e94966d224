"""Measure an LLM judge against human labels, then estimate the true failure rate."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

# Every command imports this package first, so its names load on first use.
if TYPE_CHECKING:
    from truerate.app.api import Project as Project
    from truerate.app.api import check as check
    from truerate.app.api import init as init
    from truerate.app.api import run_demo as run_demo
    from truerate.errors import BadInput as BadInput
    from truerate.errors import Incomplete as Incomplete
    from truerate.errors import LimitReached as LimitReached
    from truerate.errors import Refused as Refused
    from truerate.errors import TruerateError as TruerateError
    from truerate.stats import audited_rate as audited_rate
    from truerate.stats import corrected_rate as corrected_rate
    from truerate.stats import plan_audit as plan_audit
else:
    __getattr__, __all__ = exports_on_first_use(__name__)

    def __dir__():
        """So that a notebook completes the names before their first use."""
        return sorted({*__all__, *globals()})
