"""Scheduled samples of production: sources, windows, alerts and drift checks."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.monitors.announcing import Emit, announce
    from truerate.monitors.history import Alert, MonitorRun, WindowResult, monitors_of, windows_of
    from truerate.monitors.open_alerts import alerts_of, review_alerts
    from truerate.monitors.period_samples import audit_of_windows, sample_of_windows, windows_during
    from truerate.monitors.periods import sides_in_windows
    from truerate.monitors.pinning import Watched
    from truerate.monitors.runs import Due, Monitoring, running, running_as_due
    from truerate.monitors.saves import Saves, needs_round, within_daily_cap
    from truerate.monitors.schedule import next_run, parse_moment
    from truerate.monitors.slices import fields_of, record_monitor_slices
    from truerate.monitors.stops import record_settings
    from truerate.monitors.tables import AlertKind, WindowState
    from truerate.monitors.windows import (
        describe_unchecked,
        describe_window,
        describe_window_alone,
        judges_of,
        labelling_of_drawn,
        monitor_name,
        refuse_missing_store,
    )
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
