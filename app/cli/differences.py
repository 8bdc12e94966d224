"""The command that compares the true rates of two sides."""

from typing import Annotated

import typer

from truerate.app.cli.options import JudgeArgument, MaxCalls, MaxCost, Where
from truerate.app.cli.shell import api_project, show

_SIDE = "A period such as 14d..7d or 2026-03-01..2026-03-08, or a value of --field."


def difference(
    judge: JudgeArgument = None,
    before: Annotated[str | None, typer.Option(help=_SIDE)] = None,
    after: Annotated[str | None, typer.Option(help=_SIDE)] = None,
    field: Annotated[str | None, typer.Option(help="Compare two values of this field.")] = None,
    pair_on: Annotated[
        str | None,
        typer.Option(metavar="FIELD", help="Pair the sides' traces by this field, or by `input`."),
    ] = None,
    labels: Annotated[
        int | None, typer.Option(metavar="N", help="Draw an audit of N traces to settle it.")
    ] = None,
    where: Where = None,
    during: Annotated[
        str | None, typer.Option(metavar="PERIOD", help="With --field: only these windows.")
    ] = None,
    monitor: Annotated[str | None, typer.Option(help="Needed when there are several.")] = None,
    traces: Annotated[
        str | None, typer.Option(metavar="FILE", help="With --field: judge a sample of these.")
    ] = None,
    size: Annotated[
        int | None,
        typer.Option("--sample", metavar="N", help="How many of both sides to judge, at most."),
    ] = None,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Compare the failure rates of two sets of traces: two periods, or two systems.

    The sets are periods, or two values of --field. With no options, they are a monitor's last two
    windows. To compare two judges on the same traces, use `compare`.
    """
    show(
        api_project().difference(
            judge,
            before=before,
            after=after,
            field=field,
            pair_on=pair_on,
            labels=labels,
            where=where,
            during=during,
            monitor=monitor,
            traces=traces,
            sample=size,
            max_cost=max_cost,
            max_calls=max_calls,
        )
    )
