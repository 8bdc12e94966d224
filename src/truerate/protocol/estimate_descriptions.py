"""An estimate in words, the same in every command and report."""

from collections.abc import Iterator

from truerate.protocol.descriptions import UNCONFIRMED_MODEL
from truerate.protocol.outcomes import MEANINGS
from truerate.store.tables.estimates import Basis, Estimate
from truerate.store.tables.measurements import Outcome
from truerate.store.tables.traces import Population
from truerate.wording import (
    command,
    counted,
    listed,
    percent,
    rate_with_range,
)

_CONTRADICTIONS = {
    "too_few": "far fewer flags than false alarms alone would give",
    "too_many": "far more flags than catching every failure would give",
}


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
