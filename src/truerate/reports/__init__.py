"""Where a judge stands and what to do next, in words, plots and one web page."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.reports.any_failure import AnyFailureRow, any_failure_row, current_any_failure
    from truerate.reports.audit_descriptions import DriftCheck, describe_audit, drift_check
    from truerate.reports.difference_plots import difference_plot
    from truerate.reports.headlines import DescribedHeadline
    from truerate.reports.judge_rows import (
        Concern,
        JudgeRow,
        alert_concern,
        leading_concerns,
        rate_cell,
        rows_of,
        side_cell,
        slice_cell,
    )
    from truerate.reports.page import report_page
    from truerate.reports.plots import agreement_by_cut_off, agreement_by_round
    from truerate.reports.queue_sizes import waiting_traces
    from truerate.reports.side_by_side import JudgeTable, judge_table
    from truerate.reports.slice_plots import rate_by_slice
    from truerate.reports.status import JudgeStatus, judge_status, step_after_round
    from truerate.reports.text_report import describe_labels, describe_results, summary
    from truerate.reports.trace_text import labelled, trace_lines
    from truerate.reports.trends import Trend, trends_of
    from truerate.reports.weekly_queue import WeeklyQueue, weekly_queues
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
