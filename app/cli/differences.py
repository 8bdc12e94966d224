"""truerate difference."""

from collections.abc import Iterator
from typing import Annotated

import typer

from truerate.app.cli.results import MaxCalls, MaxCost
from truerate.app.cli.shell import JudgeArgument, answer, open_project
from truerate.arguments import only_with
from truerate.errors import BadInput
from truerate.estimates import (
    ASSUMPTION,
    Direction,
    JudgedSample,
    RateDifference,
    compare_periods,
    compare_values,
    describe_audits,
)
from truerate.flows import estimation
from truerate.flows.dag import on_prefect_if_configured
from truerate.judges import Limits
from truerate.monitors import recorded_windows
from truerate.samples import DEFAULT_SAMPLE_SIZE
from truerate.validation import describe_outcome
from truerate.wording import percent

_SIDE = "A period such as 14d..7d or 2026-03-01..2026-03-08, or a value of --field."
_HEADLINES = {
    Direction.WORSE: "It got worse.",
    Direction.BETTER: "It got better.",
    Direction.UNCLEAR: "No clear difference.",
}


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
    size: Annotated[
        int | None,
        typer.Option("--sample", min=1, metavar="N", help="With --traces: how many, if not 2,000."),
    ] = None,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Did it get worse? Compare two periods, or two values of a field such as a release.

    With no options, it compares a monitor's last two windows.
    """
    only_with("--field, which names what to compare", field, traces=traces, during=during)
    only_with("--traces FILE", traces, sample=size, max_cost=max_cost, max_calls=max_calls)
    size = size or DEFAULT_SAMPLE_SIZE
    if traces and (during or monitor or before is None or after is None):
        raise BadInput(
            "--traces takes --field, --before and --after, and no --during or --monitor."
        )
    project = open_project()
    judge = project.judge_name(judge)
    if field is None:
        periods = recorded_windows(project, judge, monitor).two_periods(before, after)
        found = compare_periods(project, judge, *periods)
    else:
        if traces:
            limits = Limits(max_cost=max_cost, max_calls=max_calls)
            with on_prefect_if_configured(project):
                estimate = estimation.estimate(str(project.root), judge, traces, size, limits)
            samples = [JudgedSample.of(estimate)]
        else:
            samples = recorded_windows(project, judge, monitor).within(during)
        found = compare_values(project, judge, samples, field, before, after)
    data = {name: value for name, value in vars(found).items() if name != "rates"}
    rates = found.rates
    data |= {"direction": found.direction, "assumption": ASSUMPTION, "basis": rates.basis}
    data["outcome"] = rates.test.outcome if rates.test else None
    data["below_minimum_allowed"] = bool(rates.test and rates.test.below_minimum_allowed)
    answer(_describe(found, f"{field} " if field else ""), {"judge": judge, **data})


def _describe(found: RateDifference, prefix: str) -> Iterator[str]:
    change, low, high = (f"{100 * value:+.1f}" for value in (found.change, found.low, found.high))
    yield (
        f"{_HEADLINES[found.direction]} The true failure rate changed by {change} points "
        f"(95% range {low} to {high})."
    )
    for label, side in (("Before", found.before), ("After", found.after)):
        yield (
            f"  {label}, {prefix}{side.name}: flagged {side.flagged:,} of {side.sampled:,}, "
            f"a raw rate of {percent(side.raw_rate)} of its traffic"
        )
    if audits := found.rates.audits:
        days = [one.audit.drawn_at for one in audits]
        yield f"  {describe_audits(days, sum(one.labelled for one in audits))}"
    elif found.rates.test:
        outcome = describe_outcome(found.rates.test.outcome, found.rates.test)
        yield f"  Final test behind it: {outcome}"
    yield ASSUMPTION
