"""Rounds, final tests and estimates in words, the same in every command and report."""

from collections.abc import Iterable, Iterator

from truerate.protocol.agreement import MINIMUM, TARGET, both_above
from truerate.protocol.audit_results import Drift
from truerate.protocol.outcomes import MEANINGS
from truerate.store.tables.estimates import Basis, Estimate
from truerate.store.tables.measurements import Agreement, FinalTest, Outcome, Round
from truerate.store.tables.traces import Population
from truerate.wording import (
    AGREES,
    CATCHES,
    command,
    counted,
    describe_share,
    listed,
    percent,
    rate_with_range,
)

UNCONFIRMED_MODEL = "The model that answered could not be confirmed."

_CONTRADICTIONS = {
    "too_few": "far fewer flags than false alarms alone would give",
    "too_many": "far more flags than catching every failure would give",
}


def describe_model(model: str, model_version: str | None) -> str:
    return f"{model} ({model_version})" if model_version else model


def two_numbers(agreement: Agreement) -> Iterator[str]:
    yield f"{CATCHES}: {describe_share(agreement.catches)}"
    yield f"{AGREES}: {describe_share(agreement.agrees)}"
    if agreement.no_verdict:
        yield f"No verdict: {counted(agreement.no_verdict, 'trace')}, counted against the judge"


def against_the_bars(agreement: Agreement) -> str:
    if both_above(agreement, TARGET):
        return "Both are above the 90% target."
    if both_above(agreement, MINIMUM):
        return "Both are above the 80% minimum. The target is 90%."
    return "The judge is not good enough yet: both must be above 80%."


def describe_round(tuned: Round) -> Iterator[str]:
    yield from two_numbers(tuned)
    if tuned.apart_failures or tuned.apart_good:
        yield (
            f"Scored apart, as picked or labelled with a verdict known: catches "
            f"{tuned.apart_caught} of {tuned.apart_failures}, agrees on {tuned.apart_agreed} of "
            f"{tuned.apart_good}"
        )


def describe_change(tuned: Round) -> str:
    return f"changed {listed(tuned.changed)}" if tuned.changed else "the first round"


def describe_final_test(test: FinalTest) -> Iterator[str]:
    yield from two_numbers(test)
    yield from test.warnings
    yield f"Outcome: {test.outcome}. {MEANINGS[test.outcome]}"
    if test.below_minimum_allowed:
        yield "It was run with --below-minimum."
    if not test.reported_models:
        yield UNCONFIRMED_MODEL


def describe_drift(drift: Iterable[Drift]) -> str:
    return " ".join(
        f'"{one.number}" was {percent(one.tested.rate)} in the final test, and is '
        f"{rate_with_range(one.audited.rate, one.audited.low, one.audited.high)} in the audit."
        for one in drift
    )


def describe_basis(estimate: Estimate) -> str:
    labels = counted(estimate.audit_labels, "label")
    days = listed(list(dict.fromkeys(f"{day:%Y-%m-%d}" for day in estimate.audit_dates)))
    if estimate.basis == Basis.OWN_AUDIT:
        return f"From the audit of this sample ({days}, {labels}), assuming nothing of the judge"
    audits = "audit" if len(estimate.audit_ids) == 1 else f"{len(estimate.audit_ids)} audits"
    return f"Corrected with the error rates from the {audits} of {days} ({labels})"


def describe_population(estimate: Estimate) -> str:
    size = counted(estimate.population_size, "trace")
    sampled = estimate.sampled + estimate.left_out * (estimate.population == Population.PRODUCTION)
    drawn = f"a random sample of {sampled:,} of the {size}"
    if sampled == estimate.population_size:
        drawn = f"all {size}"
    if estimate.population == Population.UNLABELLED:
        text = (
            f"{drawn} with no label in this project. Such traces are often picked on purpose, "
            "so this is not the production rate"
        )
    else:
        text = f"production, {drawn} in {estimate.source}"
    if estimate.window_start and estimate.window_end:
        start, end = (f"{at:%Y-%m-%d %H:%M}" for at in (estimate.window_start, estimate.window_end))
        text += f" from {start} to {end} UTC"
    if estimate.left_out and estimate.population == Population.UNLABELLED:
        text += f" (leaving out {estimate.left_out:,} sealed for a test)"
    elif estimate.left_out:
        text += f" ({estimate.left_out:,} are sealed for a test, and count by their own labels)"
    return text


def describe_estimate(estimate: Estimate) -> Iterator[str]:
    if estimate.contradiction:
        # Its point would be a clipped 0% or 100%, which is what people would remember.
        source = "the final test" if estimate.basis == Basis.FINAL_TEST else "the audit"
        yield (
            f"Likely true failure rate: unknown. The sample contradicts {source}: it has "
            f"{_CONTRADICTIONS[estimate.contradiction]}. The judge errs differently on these "
            f"traces, so label some of them: {command('audit', estimate.judge, '--labels', '100')}"
        )
    else:
        rate = rate_with_range(estimate.rate, estimate.low, estimate.high)
        yield f"Likely true failure rate: {rate}"
    if estimate.basis != Basis.FINAL_TEST:
        yield describe_basis(estimate)
    yield f"Population: {describe_population(estimate)}"
    raw = f"{estimate.flagged:,} of {estimate.sampled:,} flagged, {percent(estimate.raw_rate)}"
    yield f"The judge's raw rate, not corrected: {raw}"
    if estimate.no_verdict:
        yield f"No verdict: {counted(estimate.no_verdict, 'trace')}; the range covers both ways"
    warning = "" if estimate.outcome == Outcome.VALIDATED else f". {MEANINGS[estimate.outcome]}"
    since = ", and drifted since" if estimate.drifted else ""
    role = "behind it" if estimate.basis == Basis.FINAL_TEST else "(its numbers were not used)"
    yield f"Final test {role}: {estimate.outcome}{since}{warning}"
    if not estimate.model_confirmed:
        yield UNCONFIRMED_MODEL
