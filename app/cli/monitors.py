"""The commands that follow the rate in production."""

import signal
from typing import Annotated

import typer

from truerate.app.cli.options import JudgeArgument, MaxCalls, MaxCost, SizeWithTraces, Where
from truerate.app.cli.shell import api_project, show

MonitorArgument = Annotated[
    str | None, typer.Argument(metavar="[MONITOR]", help="Needed when the project has several.")
]


def serve(
    port: Annotated[
        int | None,
        typer.Option(help="Its own server's, if not 4200. 0 takes a free one."),
    ] = None,
) -> None:
    """Run the monitors on their schedules, and a tuning round after each edit, until stopped.

    It starts a Prefect server on loopback, with a password, unless one is configured.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    show(api_project().serve(port=port))


def monitor(
    name: MonitorArgument = None, max_cost: MaxCost = None, max_calls: MaxCalls = None
) -> None:
    """Run a monitor once, as its schedule would: the newest window, missed ones, and alerts."""
    show(api_project().monitor(name, max_cost=max_cost, max_calls=max_calls))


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
    show(
        api_project().backfill(
            name, since=since, until=until, max_cost=max_cost, max_calls=max_calls
        )
    )


def gate(
    judge: JudgeArgument = None,
    traces: Annotated[str | None, typer.Option(metavar="FILE", help="Traces to judge.")] = None,
    where: Where = None,
    limit: Annotated[
        str | None, typer.Option(metavar="RATE", help="The highest failure rate: 0.1 or 10%.")
    ] = None,
    at_least: Annotated[
        str | None,
        typer.Option(metavar="RATE", help="Both of the judge's ranges must start here or above."),
    ] = None,
    size: SizeWithTraces = None,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """For CI: pass only if the judge is validated and current, and the rate is under a limit.

    Exit 1 is a gate that failed. 2, 3 and 4 are a broken run, and say nothing of the rate. To
    measure a judge from one file, with no project, use `check`.
    """
    result = api_project().gate(
        judge,
        traces=traces,
        where=where,
        limit=limit,
        at_least=at_least,
        sample=size,
        max_cost=max_cost,
        max_calls=max_calls,
    )
    show(result)
