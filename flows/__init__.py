"""The method as Prefect flows. Each takes a project's folder first."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.flows.any_failure import audit_any
    from truerate.flows.auditing import audit, find_suspects
    from truerate.flows.estimation import estimate, validate_and_estimate
    from truerate.flows.monitoring import backfill, monitor
    from truerate.flows.revalidation import revalidate
    from truerate.flows.tuning import compare_model, suggest, tune_and_repeat
    from truerate.flows.validation import final_test, tune, validate
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
