"""A difference between two rates, in words."""

from collections.abc import Iterator

from truerate.estimates.descriptions import describe_audits
from truerate.estimates.difference import ASSUMPTION, Direction, RateDifference
from truerate.validation import describe_outcome
from truerate.wording import percent

_HEADLINES = {
    Direction.WORSE: "It got worse.",
    Direction.BETTER: "It got better.",
    Direction.UNCLEAR: "No clear difference.",
}


def describe_difference(found: RateDifference, field: str | None) -> Iterator[str]:
    prefix = f"{field} " if field else ""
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
