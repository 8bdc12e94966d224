"""An estimate in words, the same in every command and report."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from truerate.estimates.tables import BORROWED, Basis, Estimate
from truerate.samples import Population
from truerate.stats import Kind, Move
from truerate.steps import Advice, Line, Step, advise, step
from truerate.validation import MEANINGS, UNCONFIRMED_MODEL, Outcome, describe_outcome
from truerate.wording import (
    counted,
    listed,
    percent,
    rate_with_range,
    span,
)

AUDIT_LABELS = 100
# "Under 80%" would pass for good news, and says next to nothing.
HIGHEST_CEILING = 0.25

_CONTRADICTIONS = {
    "too_few": "far fewer flags than false alarms alone would give",
    "too_many": "far more flags than catching every failure would give",
}
_KINDS = {
    Kind.VALUE: "traces with one value of {}",
    Kind.OTHER_VALUES: "traces without the usual value of {}",
    Kind.NEW_VALUES: "traces with new values of {}",
    Kind.PRESENT: "traces with the field {}",
    Kind.HIGH: "traces with a high {}",
    Kind.LOW: "traces with a low {}",
    Kind.LONG: "long traces",
    Kind.SHORT: "short traces",
}


def is_only_a_ceiling(low: float, high: float) -> bool:
    """The rate could be nothing, so its point is not what people should remember."""
    return low == 0 and high <= HIGHEST_CEILING


def describe_rate(rate: float, low: float, high: float) -> str:
    if is_only_a_ceiling(low, high):
        return f"under {percent(high)} (95% range {span(low, high)}, best guess {percent(rate)})"
    return rate_with_range(rate, low, high)


def describe_kind(kind: Kind, field: str | None) -> str:
    return _KINDS[kind].format(repr(field))


def describe_move(moved: Move, source: str) -> str:
    kind = describe_kind(moved.kind, moved.field)
    if moved.value is not None:
        kind = f"traces whose {moved.field!r} is {moved.value!r}"
    return f"{kind} are {percent(moved.after)} here, against {percent(moved.before)} in {source}"


def source_of(basis: Basis | None) -> str:
    return "the final test" if basis == Basis.FINAL_TEST else "the audit"


def audit_step(judge: str, judged: int = AUDIT_LABELS, /, **window: str) -> Step:
    return step("audit", judge=judge, labels=min(AUDIT_LABELS, judged), **window)


def audit_of_sample(estimate: Estimate) -> Step:
    return audit_step(estimate.judge, estimate.sampled, **naming_sample(estimate))


def naming_window(
    monitor: str | None, start: datetime | None, end: datetime | None
) -> dict[str, str]:
    """An audit's arguments for one window, which need not be the newest when the step is taken."""
    if not (monitor and start and end):
        return {}
    return {"monitor": monitor, "during": f"{start:%Y-%m-%dT%H:%MZ}..{end:%Y-%m-%dT%H:%MZ}"}


def naming_sample(estimate: Estimate) -> dict[str, str]:
    """An audit's arguments for this estimate's traffic, whatever was judged after it."""
    if estimate.population == Population.PART and estimate.condition:
        return {"where": estimate.condition}
    window = naming_window(estimate.source, estimate.window_start, estimate.window_end)
    return window or {"estimate": estimate.estimate_id}


def unchecked(check: Step) -> Advice:
    """Some causes of a wrong correction, such as labels on clear cases only, leave no sign."""
    return advise("No production labels have checked this rate yet.", check.to("check it"))


def why_unknown(estimate: Estimate) -> str:
    source = source_of(estimate.basis)
    if estimate.contradiction == "too_few_labels":
        return "Too few traces of this part have a label"
    if estimate.contradiction == "mix_moved":
        return f"The mix of traffic has moved since {source}"
    return f"The sample contradicts {source}"


def rate_or_unknown(estimate: Estimate) -> str:
    if estimate.contradiction:
        return f"unknown. {why_unknown(estimate)}"
    return describe_rate(estimate.rate, estimate.low, estimate.high)


def describe_basis(estimate: Estimate) -> str:
    if estimate.basis != Basis.OWN_AUDIT:
        return describe_audits(estimate.audit_dates, estimate.audit_labels)
    days, labels = _days(estimate.audit_dates), counted(estimate.audit_labels, "label")
    return f"From the audit of this sample ({days}, {labels}), assuming nothing of the judge"


def describe_audits(dates: Sequence[datetime], labels: int) -> str:
    audits = "audit" if len(dates) == 1 else f"{len(dates)} audits"
    size = counted(labels, "label")
    return f"Corrected with the error rates from the {audits} of {_days(dates)} ({size})"


def _days(dates: Sequence[datetime]) -> str:
    return listed(list(dict.fromkeys(f"{day:%Y-%m-%d}" for day in dates)))


def describe_population(estimate: Estimate) -> str:
    size = counted(estimate.population_size, "trace")
    sampled = estimate.sampled + estimate.left_out * (estimate.source is not None)
    drawn = f"a random sample of {sampled:,} of the {size}"
    if sampled == estimate.population_size:
        drawn = f"all {size}"
    if estimate.source is None:
        text = (
            f"{drawn} with no label in this project. Such traces are often picked on purpose, "
            "so this is not the production rate"
        )
    else:
        text = f"production, {drawn} in {estimate.source}"
    if estimate.condition:
        text = f"only the traces where {estimate.condition}: {text.removeprefix('production, ')}"
    if estimate.window_start and estimate.window_end:
        start, end = (f"{at:%Y-%m-%d %H:%M}" for at in (estimate.window_start, estimate.window_end))
        text += f" from {start} to {end} UTC"
    if estimate.left_out and estimate.source is None:
        text += f" (leaving out {estimate.left_out:,} sealed for a test)"
    elif estimate.undecided:
        text += f" ({estimate.left_out:,} are sealed for a test, and no judge saw them)"
    elif estimate.left_out:
        text += f" ({estimate.left_out:,} are sealed for a test, and count by their own labels)"
    return text


def describe_undecided(undecided: int) -> str:
    return (
        f"Sealed with no agreed label: {counted(undecided, 'trace')}, each counted as half a "
        "failure. The range covers both ways"
    )


def describe_estimate(estimate: Estimate, check: Step | None = None) -> Iterator[Line]:
    """`check` is a way to check the rate that is better than a new audit of its sample."""
    audit = audit_of_sample(estimate)
    headline = f"Likely true failure rate: {rate_or_unknown(estimate)}"
    # Where there is no rate, the stored point is a wrong one, which people would remember.
    if estimate.contradiction:
        yield advise(f"{headline}: {_evidence(estimate)}, so label some of them.", audit)
    else:
        yield headline
    if estimate.basis != Basis.FINAL_TEST and not estimate.contradiction:
        yield describe_basis(estimate)
    elif not estimate.contradiction:
        yield unchecked(check or audit)
    yield f"Population: {describe_population(estimate)}"
    raw = f"{estimate.flagged:,} of {estimate.sampled:,} flagged, {percent(estimate.raw_rate)}"
    yield f"The judge's raw rate, not corrected: {raw}"
    if estimate.no_verdict:
        yield f"No verdict: {counted(estimate.no_verdict, 'trace')}; the range covers both ways"
    if estimate.undecided:
        yield describe_undecided(estimate.undecided)
    if outcome := estimate.outcome:
        warning = "" if outcome == Outcome.VALIDATED else f". {MEANINGS[outcome]}"
        since = ", and drifted since" if estimate.drifted else ""
        role = "behind it" if estimate.basis == Basis.FINAL_TEST else "(its numbers were not used)"
        yield f"Final test {role}: {describe_outcome(outcome, estimate)}{since}{warning}"
    if not (estimate.mix_compared or estimate.basis == Basis.OWN_AUDIT or estimate.contradiction):
        yield f"The mix of traffic was not compared with that of {source_of(estimate.basis)}"
    if estimate.basis == Basis.FINAL_TEST:
        yield from estimate.caveats
    if not (estimate.model_confirmed or {*estimate.caveats} - {BORROWED}):
        yield UNCONFIRMED_MODEL


def _evidence(estimate: Estimate) -> str:
    if estimate.contradiction == "too_few_labels":
        return "the judge may not err on them as it does on the rest"
    if estimate.moved_kind:
        shares = estimate.moved_from or 0, estimate.moved_to or 0
        moved = Move(estimate.moved_kind, estimate.moved_field, *shares, estimate.moved_value)
        found = describe_move(moved, source_of(estimate.basis))
        return f"{found}. The judge may err differently on these traces"
    found = _CONTRADICTIONS[str(estimate.contradiction)]
    return f"it has {found}. The judge errs differently on these traces"
