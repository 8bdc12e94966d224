"""The command that compares the true rates of two sides."""

from typing import Annotated

import typer

from truerate.app.cli.options import JudgeArgument, MaxCalls, MaxCost, SizeWithTraces
from truerate.app.cli.shell import api_project, show

_SIDE = "A period such as 14d..7d or 2026-03-01..2026-03-08, or a value of --field."


def difference(
    judge: JudgeArgument = None,
    before: Annotated[str | None, typer.Option(help=_SIDE)] = None,
    after: Annotated[str | None, typer.Option(help=_SIDE)] = None,
    field: Annotated[str | None, typer.Option(help="Compare two values of this field.")] = None,
    during: Annotated[
        str | None, typer.Option(metavar="PERIOD", help="With --field: only these windows.")
    ] = None,
    monitor: Annotated[str | None, typer.Option(help="Needed when there are several.")] = None,
    traces: Annotated[
        str | None, typer.Option(metavar="FILE", help="With --field: judge a sample of these.")
    ] = None,
    size: SizeWithTraces = None,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Did it get worse? Compare two periods, or two values of a field such as a release.

    With no options, it compares a monitor's last two windows.
    """
    show(
        api_project().difference(
            judge,
            before=before,
            after=after,
            field=field,
            during=during,
            monitor=monitor,
            traces=traces,
            sample=size,
            max_cost=max_cost,
            max_calls=max_calls,
        )
    )
