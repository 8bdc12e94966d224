"""A difference between two rates, in words."""

from collections.abc import Iterator

from truerate.estimates.differences.comparing import RateDifference, Side
from truerate.estimates.differences.corrected import SUGGESTED_LABELS
from truerate.estimates.differences.tables import Direction, SideBasis
from truerate.stats import Difference
from truerate.steps import Line, advise, step
from truerate.validation import describe_outcome
from truerate.wording import counted, percent, rate_with_range

_RESTS_ON = {
    SideBasis.ALL_LABELLED: "from its own {labels}",
    SideBasis.OWN_AUDIT: "from {labels} of an audit of it",
    SideBasis.WEEKLY_LABELS: "from {labels} that the monitor drew from it",
    SideBasis.OWN_RECENT_AUDITS: "corrected with {labels} of its traces in recent audits",
    SideBasis.OWN_TEST: "corrected with {labels} of its traces in the final test",
    SideBasis.RECENT_AUDITS: "corrected with the error rates from audits of other traffic",
    SideBasis.FINAL_TEST: "corrected with the whole final test",
}


def side_names(found: RateDifference) -> list[str]:
    field = found.sides.question.field
    return [f"{field} {side.name}" if field else side.name for side in (found.before, found.after)]


def difference_headline(found: RateDifference) -> str:
    first, second = side_names(found)
    if found.change is None:
        waits = "its audit has too few labels so far"
        why = waits if found.to_label else "the judge's flags alone cannot tell"
        return f"The difference is not known: {why}."
    change = _points(Difference(found.change, found.low, found.high))
    if found.direction == Direction.UNCLEAR:
        opening = "No clear difference."
    elif found.in_order:
        provided = ", if the judge errs alike on both" if found.basis.is_borrowed else ""
        opening = f"It got {found.direction}{provided}."
    else:
        way = "higher" if found.direction == Direction.WORSE else "lower"
        return f"The true failure rate is {way} for {second} than for {first}: {change}."
    if found.in_order:
        return f"{opening} The true failure rate changed by {change}."
    return f"{opening} The true failure rate of {second} less that of {first} is {change}."


def describe_difference(found: RateDifference) -> Iterator[Line]:
    yield difference_headline(found)
    leads = ("Before, ", "After, ") if found.in_order else ("", "")
    for lead, name, side in zip(leads, side_names(found), (found.before, found.after), strict=True):
        yield f"  {lead}{name}: {_describe_side(side)}"
    yield from (f"  {line}" for line in _details(found))
    if found.change is not None:
        yield found.assumption
    elif not found.to_label:
        yield "A judge can miss more failures on one side, so each needs labels of its own."
    if found.if_alike and found.in_order and found.change is not None:
        yield f"If the judge errs alike on both, its flags give {_points(found.if_alike)}."
    if advice := next_step_for(found):
        yield advice


def next_step_for(found: RateDifference) -> Line:
    sides = found.sides
    if found.to_label:
        text = f"Label the audit's traces ({found.to_label:,} to go)."
        return advise(text, step("label", queue="audit"), sides.asked_again())
    is_open = found.direction == Direction.UNCLEAR or found.basis.is_borrowed
    labels = max(SUGGESTED_LABELS, 2 * found.drawn)
    if not is_open or found.basis == SideBasis.ALL_LABELLED:
        return ""
    if found.drawn >= found.before.sampled + found.after.sampled:
        return ""
    purpose = "narrow it" if found.drawn else "settle it with labels"
    return advise("", sides.asked_again(labels).to(purpose))


def side_rests_on(side: Side) -> str:
    return _RESTS_ON[side.basis].format(labels=counted(side.labels, "label"))


def _describe_side(side: Side) -> str:
    if side.rate is None:
        rate = "no rate, since no labels of its own give one"
    else:
        rate = f"{rate_with_range(side.rate, side.low, side.high)}, {side_rests_on(side)}"
    if side.raw_rate is None:
        return rate
    return f"{rate}; flagged {side.flagged:,} of {side.sampled:,} ({percent(side.raw_rate)})"


def _details(found: RateDifference) -> Iterator[str]:
    sides = found.sides
    if sides.source is None:
        yield "These are the project's own traces, which may not be like production."
    if found.pairs is not None:
        yield f"Paired on {sides.question.pair_on}: {counted(found.pairs, 'input')}."
    if sides.repeats:
        yield f"Each input counts once, though they have {counted(sides.repeats, 'further trace')}."
    for name, alone in zip(side_names(found), sides.unpaired, strict=True):
        if alone:
            yield f"Left out {counted(alone, 'input')} that only {name} has."
    if found.redefined:
        yield "The definition has been edited since. This is for the earlier one."
    if found.skipped:
        yield f"The range covers {counted(found.skipped, 'skipped or tied trace')} both ways."
    if found.not_blind:
        yield f"{counted(found.not_blind, 'label')} came after the trace's verdict had been shown."
    tested = {found.before.basis, found.after.basis} & {SideBasis.FINAL_TEST, SideBasis.OWN_TEST}
    if tested and found.outcome:
        yield f"Final test behind it: {describe_outcome(found.outcome, found)}"


def _points(found: Difference) -> str:
    change, low, high = (f"{100 * value:+.1f}" for value in (found.change, found.low, found.high))
    return f"{change} points (95% range {low} to {high})"
