"""Audits: human labels drawn by strata from a judged sample."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.audits.any_mode.results import AnyResult, any_results, latest_any_result
    from truerate.audits.any_mode.tables import AnyAudit
    from truerate.audits.drawing import check_budget, draw_audit, new_audit, store_audit
    from truerate.audits.parts import audit_by_part, rows_by_part
    from truerate.audits.readings import record_readings
    from truerate.audits.results import (
        AuditResult,
        DrawnLabel,
        audit_results,
        drawn_labels,
        fullest,
        latest_audit,
        reached_so_far,
    )
    from truerate.audits.tables import (
        AUDITS,
        DEFAULT_LABELS,
        DRAWS,
        Audit,
        Said,
        Signal,
    )
    from truerate.audits.weekly_drawing import JudgedWindow, draw_weekly
    from truerate.audits.weekly_parts import weekly_by_part
    from truerate.audits.weekly_results import WeeklyLabels, all_weekly_labels, weekly_labels
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
