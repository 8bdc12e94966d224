"""All of one version's final tests count together, so that trying again cannot hide a failure."""

from collections.abc import Sequence

from truerate.stats import share
from truerate.validation.agreement import MINIMUM, both_above
from truerate.validation.tables import Agreement, FinalTest, Outcome

_COUNTS = [name for name, field in Agreement.model_fields.items() if field.annotation is int]


def counted_together(tests: Sequence[FinalTest]) -> FinalTest:
    """The last test, with the counts of them all. It is no better than that test was alone."""
    *earlier, last = tests
    if not earlier:
        return last
    numbers = {name: sum(getattr(test, name) for test in tests) for name in _COUNTS}
    for name, right, total in (("catches", "caught", "failures"), ("agrees", "agreed", "good")):
        sizes = ((getattr(t, total), getattr(t, f"{total}_design_effect")) for t in tests)
        effect = sum(size * own for size, own in sizes) / numbers[total]
        found = share(numbers[right], numbers[total], effect)
        numbers |= {f"{name}_{part}": getattr(found, part) for part in ("rate", "low", "high")}
        numbers |= {f"{name}_worst": found.rate, f"{total}_design_effect": effect}
    left_out = [test.conflicts_left_out for test in tests]
    # What was said of every one of them still holds of them together.
    lasting = [one for one in last.warnings if all(one in test.warnings for test in earlier)]
    together = last.model_copy(update=numbers)
    return together.model_copy(
        update={
            "outcome": last.outcome if both_above(together, MINIMUM) else Outcome.BELOW_MINIMUM,
            "below_minimum_allowed": any(test.below_minimum_allowed for test in tests),
            "conflicts_left_out": None
            if None in left_out
            else max(filter(None, left_out), default=0),
            "warnings": (describe_each(tests), *lasting),
        }
    )


def describe_each(tests: Sequence[FinalTest]) -> str:
    each = "; ".join(
        f"{test.finished_at:%Y-%m-%d}, {test.outcome} (catches {test.caught} of {test.failures}, "
        f"agrees on {test.agreed} of {test.good})"
        for test in tests
    )
    return f"This version's {len(tests)} final tests count together: {each}."


def still_counts(earlier: FinalTest, later: FinalTest, *, drifted: bool) -> bool:
    """A pass is set aside once the judge is known to have changed since. A failure never is."""
    same_model = {*earlier.reported_models} == {*later.reported_models}
    return earlier.outcome != Outcome.VALIDATED or (same_model and not drifted)
