"""What a final test's numbers mean."""

from collections.abc import Iterator
from fractions import Fraction

from truerate.errors import Refused
from truerate.stats import Share, fisher_lower_p
from truerate.steps import step
from truerate.validation.agreement import MINIMUM, both_above
from truerate.validation.tables import Agreement, FinalTest, Outcome
from truerate.wording import AGREES, CATCHES, percent

LARGE_DROP = Fraction(10, 100)
CHANCE = 0.05
FEW_FAILURES = 10

MEANINGS = {
    Outcome.BELOW_MINIMUM: "The judge is not good enough: both numbers must be above 80%.",
    Outcome.OVERFIT: "The judge did clearly worse than in tuning: its prompt fits those traces.",
    Outcome.VALIDATED: "Both numbers are above the 80% minimum, on traces that tuning never saw.",
}


def outcome_of(test: Agreement, tuning: Agreement) -> Outcome:
    if not both_above(test, MINIMUM):
        return Outcome.BELOW_MINIMUM
    # The drop alone would condemn a sound judge about a quarter of the time.
    for (_, tested, tuned), in_test, in_tuning in zip(
        _pairs(test, tuning), _effective(test), _effective(tuning), strict=True
    ):
        p = fisher_lower_p(*in_test, *in_tuning)
        if _drop(tested, tuned) > LARGE_DROP and p < CHANCE:
            return Outcome.OVERFIT
    return Outcome.VALIDATED


def warnings_of(test: Agreement, tuning: Agreement) -> Iterator[str]:
    for name, tested, tuned in _pairs(test, tuning):
        if _drop(tested, tuned) >= LARGE_DROP:
            yield (
                f'"{name}" dropped 10 points or more: from {percent(tuned.rate)} in tuning to '
                f"{percent(tested.rate)}."
            )
    if warning := few_failures_warning(test):
        yield warning


def few_failures_warning(test: Agreement) -> str | None:
    if test.failures >= FEW_FAILURES:
        return None
    return (
        f"The test has only {test.failures} failures, so one miss moves these numbers by "
        "10 points or more."
    )


def refuse_failed_test(judge: str, test: FinalTest) -> None:
    """Whether to pay for a sample judged by a poor judge is for a person to say."""
    if test.outcome != Outcome.VALIDATED:
        raise Refused(
            test.outcome.value,
            f"The final test's outcome is {test.outcome}. {MEANINGS[test.outcome]} "
            "Its rate can be corrected even so, with a wider range.",
            step("estimate", judge=judge).to("do that"),
            step("disagreements", judge=judge, test=True).to("see what it got wrong"),
        )


def _pairs(test: Agreement, tuning: Agreement) -> list[tuple[str, Share, Share]]:
    return [(CATCHES, test.catches, tuning.catches), (AGREES, test.agrees, tuning.agrees)]


def _effective(found: Agreement) -> list[tuple[float, float]]:
    """Each number's count and total, as independent traces: a group's misses come together."""
    numbers = (
        (found.catches, found.failures_design_effect),
        (found.agrees, found.good_design_effect),
    )
    return [(share.count / effect, share.total / effect) for share, effect in numbers]


def _drop(tested: Share, tuned: Share) -> Fraction:
    return Fraction(int(tuned.count), int(tuned.total)) - Fraction(
        int(tested.count), int(tested.total)
    )
