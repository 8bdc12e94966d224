"""Following the rate on a schedule."""

from datetime import date

from truerate import deployments, flows
from truerate.app.api.base import ProjectBase, limits_of
from truerate.app.api.result import Result
from truerate.arguments import within
from truerate.estimates import Slice, describe_table, newest_slices
from truerate.monitors import (
    MonitorRun,
    describe_unchecked,
    fields_of,
    monitor_name,
    parse_moment,
    refuse_missing_store,
)
from truerate.project_folder import ProjectFolder
from truerate.projects import open_or_alert
from truerate.values import now
from truerate.wording import counted


class JudgesSlice(Slice):
    judge: str


class Monitored(Result, MonitorRun):
    """The windows that are now up to date, and the alerts that this run raised."""

    # Those of the last four weeks, if the monitor has a `by`.
    slices: tuple[JudgesSlice, ...]


class Stopped(Result):
    stopped: bool = True


class MonitorMethods(ProjectBase):
    def serve(self, *, port: int | None = None) -> Stopped:
        """Run the monitors on their schedules, and a tuning round after each edit, until stopped.

        Unless a Prefect server is configured, it starts one on loopback, with a password, at
        `port` or 4200. 0 takes a free port.
        """
        within(0, 65535, port=port)
        deployments.serve(self._open(), port)
        said = "Stopped. The next `truerate serve` fills in the windows that it missed."
        return Stopped().described([said])

    def monitor(
        self,
        monitor: str | None = None,
        *,
        max_cost: float | None = None,
        max_calls: int | None = None,
    ) -> Monitored:
        """Run a monitor once, as its schedule would: the newest window, missed ones, and alerts."""
        limits = limits_of(max_cost, max_calls)
        project = open_or_alert(self.root)
        name = monitor_name(project, monitor)
        refuse_missing_store(project)
        return _monitored(project, name, self._run(flows.monitor, name, limits=limits))

    def backfill(
        self,
        monitor: str | None = None,
        *,
        since: str | date,
        until: str | date | None = None,
        max_cost: float | None = None,
        max_calls: int | None = None,
    ) -> Monitored:
        """Fill in a monitor's past windows, and the traces that reached them late.

        `since` and `until` are each a date, a time, or how long ago, such as "7d".
        """
        limits = limits_of(max_cost, max_calls)
        project = self._open()
        name = monitor_name(project, monitor)
        refuse_missing_store(project)
        zone = project.settings.monitors[name].timezone
        start = parse_moment(str(since), now(), zone)
        end = parse_moment(str(until), now(), zone) if until else None
        return _monitored(project, name, self._run(flows.backfill, name, start, end, limits))


def _monitored(project: ProjectFolder, name: str, run: MonitorRun) -> Monitored:
    windows = counted(len({(one.window_start, one.window_end) for one in run.windows}), "window")
    alerts = counted(len(run.alerts), "new alert")
    by = fields_of(project, name)
    tables = [one for one in (newest_slices(project, by=by) if by else ()) if one.monitor == name]
    slices = [
        JudgesSlice(**dict(one), judge=table.judge) for table in tables for one in table.slices
    ]
    return Monitored.read_from(run, slices=slices).described(
        [
            f"{name}: {windows} up to date, {alerts}.",
            *describe_unchecked(project, run.windows),
            *(line for table in tables for line in describe_table(project, table)),
        ]
    )
