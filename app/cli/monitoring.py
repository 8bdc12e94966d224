"""truerate monitor and truerate backfill."""

from typing import Annotated

import typer

from truerate.app.cli.results import MaxCalls, MaxCost
from truerate.app.cli.shell import api_project, show

MonitorArgument = Annotated[
    str | None, typer.Argument(metavar="[MONITOR]", help="Needed when the project has several.")
]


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
