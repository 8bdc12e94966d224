"""An audit in words, the same in every command and page."""

from collections.abc import Iterator
from enum import StrEnum

from truerate.audits import Audit, AuditResult, Signal
from truerate.estimates import describe_undecided
from truerate.samples import Population
from truerate.stats import Share
from truerate.steps import Line, advise, step
from truerate.validation import FinalTest, describe_drift, drift_between
from truerate.wording import AGREES, CATCHES, counted, listed, rate_with_range

_SIGNALS = {
    Signal.CONFIDENCE: "the judge's score or confidence",
    Signal.VOTES: "other judges' votes",
}


class DriftCheck(StrEnum):
    DRIFTED = "drifted"
    NO_DRIFT_DETECTED = "no_drift_detected"
    NOT_CHECKED = "not_checked"


def drift_check(result: AuditResult, test: FinalTest | None) -> DriftCheck:
    """Only the audited version's own test, and one that came before the audit, can be checked."""
    audit = result.audit
    if audit.population == Population.PART:
        return DriftCheck.NOT_CHECKED
    if test is None or test.fingerprint != audit.fingerprint or test.finished_at > audit.drawn_at:
        return DriftCheck.NOT_CHECKED
    if drift_between(test, result):
        return DriftCheck.DRIFTED
    settled = result.is_headline and not drift_between(test, result.with_ties_against_the_judge())
    return DriftCheck.NO_DRIFT_DETECTED if settled else DriftCheck.NOT_CHECKED


def describe_audit(result: AuditResult, test: FinalTest | None) -> Iterator[Line]:
    audit = result.audit
    if result.rate:
        rate = rate_with_range(result.rate.rate, result.rate.low, result.rate.high)
        yield f"Audited failure rate{' so far' if result.to_label else ''}: {rate}"
    yield describe_sample(audit)
    if decided := result.sealed.labelled:
        yield f"Sealed for a test, so counted by their own labels: {decided:,.0f} more"
    if result.sealed.skipped:
        yield describe_undecided(int(result.sealed.skipped))
    by = listed([*audit.sliced_by, "verdict", *(_SIGNALS[signal] for signal in audit.signals)])
    strata = counted(len(audit.stratum_sizes), "stratum", "strata")
    yield f"Drawn: {counted(audit.drawn, 'trace')}, in {strata} by {by}"
    yield from describe_labels(result)
    if ahead := result.labelled_ahead:
        yield f"Labelled earlier: {ahead:,} more, which count as the queue reaches them"
    if result.contested:
        right = f"{result.contested_right:,} of {result.contested:,}"
        yield f"Where reviewers differed (counted above): the judge matched {right}"
    if not result.rate:
        return
    yield f"{CATCHES}, weighted: {_weighted(result.catches)}"
    yield f"{AGREES}, weighted: {_weighted(result.agrees)}"
    check = drift_check(result, test)
    if test and check == DriftCheck.DRIFTED:
        yield f"Against the final test: drifted. {describe_drift(drift_between(test, result))}"
    elif check == DriftCheck.NO_DRIFT_DETECTED:
        yield "Against the final test: no drift detected. An audit notices only a large change."
    elif (
        test
        and audit.population != Population.PART
        and drift_between(test, result.with_ties_against_the_judge())
    ):
        ties = step("label", mode=audit.mode, queue="conflicts")
        yield advise("Against the final test: whether it has drifted depends on the ties.", ties)


def describe_sample(audit: Audit) -> str:
    sampled = counted(sum(audit.stratum_sizes), "judged trace")
    if audit.population == Population.PRODUCTION:
        return f"Population: production, by way of {sampled} from {audit.source}"
    if audit.population == Population.PART:
        part, source = f"only the traces where {audit.condition}", audit.source or "this project"
        return f"Population: {part}, by way of {sampled} from {source}"
    return f"Population: {sampled} with no label in this project, which is not production"


def describe_labels(result: AuditResult) -> Iterator[str]:
    yield f"Labels that count: {result.labelled:,}"
    if result.skipped:
        yield f"Skipped or tied: {result.skipped:,}; the ranges cover them both ways"
    if result.relabelled:
        yield (
            f"Labelled differently once the verdict could be known: {result.relabelled:,}, "
            "counted as first labelled; the rate's range covers them both ways"
        )
    if result.not_blind:
        yield f"Labelled after the verdict had been shown, which can bias it: {result.not_blind:,}"


def _weighted(share: Share | None) -> str:
    if share is None:
        return "not known from these labels"
    labels = f"from {share.count:,.0f} of {counted(int(share.total), 'label')}"
    return f"{rate_with_range(share.rate, share.low, share.high)}, {labels}"
