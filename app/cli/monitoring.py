"""truerate monitor and truerate backfill."""

from typing import Annotated

import typer

from truerate.app.cli.results import MaxCalls, MaxCost
from truerate.app.cli.shell import answer, invocation, open_project
from truerate.flows import monitoring as flows
from truerate.flows.dag import on_prefect_if_configured
from truerate.judges import Limits
from truerate.monitors import MonitorRun, monitor_name, parse_moment, refuse_missing_store
from truerate.tasks.monitoring import open_or_alert
from truerate.values import now
from truerate.wording import counted

MonitorArgument = Annotated[
    str | None, typer.Argument(metavar="[MONITOR]", help="Needed when the project has several.")
]


def monitor(
    name: MonitorArgument = None, max_cost: MaxCost = None, max_calls: MaxCalls = None
) -> None:
    """Run a monitor once, as its schedule would: the newest window, missed ones, and alerts."""
    project = open_or_alert(invocation.get().project_dir)
    name = monitor_name(project, name)
    refuse_missing_store(project)
    limits = Limits(max_cost=max_cost, max_calls=max_calls)
    with on_prefect_if_configured(project):
        _answer(name, flows.monitor(str(project.root), name, limits=limits))


def backfill(
    name: MonitorArgument = None,
    *,
    since: Annotated[
        str, typer.Option(metavar="TIME", help="A date, a time, or how long ago, such as 7d.")
    ],
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Now, if not given.")] = None,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Fill in a monitor's past windows, and the traces that reached them late."""
    project = open_project()
    name = monitor_name(project, name)
    refuse_missing_store(project)
    zone = project.settings.monitors[name].timezone
    start = parse_moment(since, now(), zone)
    end = parse_moment(until, now(), zone) if until else None
    limits = Limits(max_cost=max_cost, max_calls=max_calls)
    with on_prefect_if_configured(project):
        _answer(name, flows.backfill(str(project.root), name, start, end, limits))


def _answer(name: str, run: MonitorRun) -> None:
    windows = len({(window.window_start, window.window_end) for window in run.windows})
    line = (
        f"{name}: {counted(windows, 'window')} up to date, {counted(len(run.alerts), 'new alert')}."
    )
    answer([line], run.model_dump())
