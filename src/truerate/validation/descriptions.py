"""Rounds and final tests in words, the same in every command and report."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from truerate.judges import RAN_ELSEWHERE, JudgeVersion, describe_changes
from truerate.validation.agreement import MINIMUM, TARGET, above_but_for_doubt, both_above
from truerate.validation.lock_format import Drift
from truerate.validation.outcomes import MEANINGS
from truerate.validation.tables import Agreement, FinalTest, Round
from truerate.wording import (
    AGREES,
    CATCHES,
    counted,
    describe_share,
    percent,
    rate_with_range,
)

UNCONFIRMED_MODEL = "The model that answered could not be confirmed."


class _Tested(Protocol):
    @property
    def below_minimum_allowed(self) -> bool: ...


def describe_model(model: str, model_version: str | None) -> str:
    return f"{model} ({model_version})" if model_version else model


def describe_source(version: JudgeVersion) -> str:
    """What gives the verdicts, under a name that fits the judge's kind."""
    kinds = {"verdict_field": "Verdicts recorded in", "function": "Function"}
    named = describe_model(version.name, version.model_version)
    if version.chosen_by in kinds and version.model_version:
        named = f"{version.name} (version {version.model_version})"
    return f"{kinds.get(version.chosen_by, 'Model')}: {named}"


def two_numbers(agreement: Agreement) -> Iterator[str]:
    yield f"{CATCHES}: {describe_share(agreement.catches)}"
    yield f"{AGREES}: {describe_share(agreement.agrees)}"
    if agreement.no_verdict:
        yield f"No verdict: {counted(agreement.no_verdict, 'trace')}, counted against the judge"
    yield from _hard_cases(agreement)


def _hard_cases(found: Agreement) -> Iterator[str]:
    if found.contested_failures or found.contested_good:
        yield (
            f"Where reviewers differed (counted above): catches {found.contested_caught:,} of "
            f"{found.contested_failures:,}, agrees on {found.contested_agreed:,} of "
            f"{found.contested_good:,}. On the rest: catches "
            f"{found.caught - found.contested_caught:,} of "
            f"{found.failures - found.contested_failures:,}, agrees on "
            f"{found.agreed - found.contested_agreed:,} of {found.good - found.contested_good:,}"
        )
    if found.ties:
        yield f"Reviewers are tied on {counted(found.ties, 'more trace')}"
    if found.relabelled:
        yield (
            f"Labelled differently once the verdict could be known: "
            f"{counted(found.relabelled, 'trace')}, counted above as first labelled"
        )
    if found.ties or found.relabelled:
        catches, agrees = map(percent, found.worst)
        yield (
            "The ranges cover those labels both ways. If all go against the judge, it catches "
            f"{catches} and agrees on {agrees}"
        )


def against_the_bars(agreement: Agreement) -> str:
    doubt = "depends on the labels in doubt."
    if both_above(agreement, TARGET):
        return "Both are above the 90% target."
    if both_above(agreement, MINIMUM):
        if above_but_for_doubt(agreement, TARGET):
            return f"Both are above the 80% minimum. Whether they reach 90% {doubt}"
        return "Both are above the 80% minimum. The target is 90%."
    if above_but_for_doubt(agreement, MINIMUM):
        return f"The judge is not known to be good enough: whether both pass 80% {doubt}"
    return "The judge is not good enough yet: both must be above 80%."


def describe_round(tuned: Round) -> Iterator[str]:
    yield from two_numbers(tuned)
    if tuned.apart_failures or tuned.apart_good:
        yield (
            "Scored separately, as picked or labelled with a verdict known: catches "
            f"{tuned.apart_caught} of {tuned.apart_failures}, agrees on {tuned.apart_agreed} of "
            f"{tuned.apart_good}"
        )


def describe_change(tuned: Round) -> str:
    return f"changed {describe_changes(tuned.changed)}" if tuned.changed else "the first round"


def describe_final_test(test: FinalTest) -> Iterator[str]:
    yield from two_numbers(test)
    yield from test.warnings
    if test.conflicts_left_out is None:
        yield "This test is older than majority labels: it left out any trace that was contested."
    elif test.conflicts_left_out:
        yield (
            f"This test is older than majority labels. Reviewers differed on "
            f"{counted(test.conflicts_left_out, 'trace')}, which it left out, so it may flatter "
            "the judge."
        )
    yield f"Outcome: {describe_outcome(test.outcome, test)}. {MEANINGS[test.outcome]}"
    if not test.reported_models and RAN_ELSEWHERE not in test.warnings:
        yield UNCONFIRMED_MODEL


def describe_outcome(outcome: str, tested: _Tested | None) -> str:
    """An outcome or a judge's state, never without the override that it rests on."""
    overridden = tested is not None and tested.below_minimum_allowed
    return outcome.replace("_", " ") + " (tested with --below-minimum)" * overridden


def describe_drift(drift: Iterable[Drift]) -> str:
    return " ".join(
        f'"{one.number}" was {percent(one.tested.rate)} in the final test, and is '
        f"{rate_with_range(one.audited.rate, one.audited.low, one.audited.high)} in the audit."
        for one in drift
    )
