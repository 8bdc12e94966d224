"""Scheduled samples of production: sources, windows, alerts and drift checks."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.monitors.episodes import alerts_since, send_alerts
    from truerate.monitors.history import Alert, WindowResult, alerts_of, monitors_of, windows_of
    from truerate.monitors.periods import recorded_windows
    from truerate.monitors.pinning import Watched
    from truerate.monitors.saves import Saves, needs_round, within_daily_cap
    from truerate.monitors.schedule import Window, next_run, parse_moment
    from truerate.monitors.stops import Stops
    from truerate.monitors.tables import Channel
    from truerate.monitors.webhook import post_to_webhook, webhook_is_set
    from truerate.monitors.windows import (
        MonitorRun,
        describe_window,
        judges_of,
        monitor_name,
        only_run,
        refuse_missing_store,
        still_stands,
        window_result,
        windows_between,
        windows_due,
    )
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
