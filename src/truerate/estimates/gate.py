"""A yes or no for CI: is the judge validated and current, and is the rate under a limit?"""

from dataclasses import dataclass
from enum import StrEnum

from truerate.errors import BadInput
from truerate.estimates.descriptions import audit_of_sample, why_unknown
from truerate.estimates.tables import Estimate
from truerate.judges import current_version
from truerate.project_folder import ProjectFolder
from truerate.steps import Advice, advise, prefixed, step
from truerate.validation import (
    MEANINGS,
    State,
    Validation,
    describe_drift,
    describe_outcome,
    validation_of,
    way_to_be_current,
    way_to_first_test,
    way_to_next_test,
)
from truerate.wording import percent, span


class GateOutcome(StrEnum):
    PASSED = "passed"
    NOT_VALIDATED = "not_validated"
    OVER_LIMIT = "over_limit"
    TOO_LITTLE_EVIDENCE = "too_little_evidence"


@dataclass(frozen=True)
class Gate:
    outcome: GateOutcome
    message: Advice
    validation: Validation
    estimate: Estimate | None = None


def parse_limit(text: str) -> float:
    number = text.strip().removesuffix("%")
    try:
        limit = float(number) / (1 if number == text.strip() else 100)
    except ValueError:
        limit = 0
    if not 0 < limit < 1:
        raise BadInput(f"A limit is a rate between 0 and 1, such as 0.1 or 10%, not {text!r}.")
    return limit


def gate_judge(project: ProjectFolder, judge: str, at_least: float | None = None) -> Gate:
    """Needs only the settings, the prompt and truerate.lock, and makes no call.

    `at_least` is a bar for the lower ends of the two numbers' ranges.
    """
    version = current_version(project, judge)
    validation = validation_of(project, judge, version)
    test = validation.final_test
    if test is None:
        way = way_to_first_test(project, judge, version)
        text = "It has had no final test. After one, commit truerate.lock with the prompts folder."
        why = advise(f"{text} {way.text}".rstrip(), *way.steps)
    elif validation.state == State.OUT_OF_DATE:
        why = way_to_be_current(project, judge, version, validation)
    elif validation.state == State.DRIFTED:
        why = advise(
            f"It has drifted. {describe_drift(validation.drift)}", step("status", judge=judge)
        )
    elif validation.state != State.VALIDATED:
        why = advise(f"Its final test's outcome was {test.outcome}. {MEANINGS[test.outcome]}")
    elif at_least is not None and min(test.catches_low, test.agrees_low) < at_least:
        way = way_to_next_test(project, judge, version)
        message = advise(
            f"Too little evidence. {judge} is {describe_outcome('validated', test)}, but its "
            f"ranges start at {percent(test.catches_low)} and {percent(test.agrees_low)}, and "
            f"both must be at least {percent(at_least)}. A further test of this version counts "
            f"together with it. {way.text}".rstrip(),
            *way.steps,
        )
        return Gate(GateOutcome.TOO_LITTLE_EVIDENCE, message, validation)
    else:
        message = advise(f"{judge} is {describe_outcome('validated', test)} and current.")
        return Gate(GateOutcome.PASSED, message, validation)
    return Gate(GateOutcome.NOT_VALIDATED, prefixed(f"{judge} is not validated. ", why), validation)


def gate_rate(validation: Validation, estimate: Estimate, limit: float) -> Gate:
    """It passes only when the whole range is under the limit."""
    found = f"The true failure rate's range, {span(estimate.low, estimate.high)},"
    if estimate.contradiction:
        outcome = GateOutcome.TOO_LITTLE_EVIDENCE
        message = advise(
            f"Too little evidence. {why_unknown(estimate)}, so there is no rate to set against "
            f"the limit of {percent(limit)}.",
            audit_of_sample(estimate),
        )
    elif estimate.high < limit:
        outcome = GateOutcome.PASSED
        message = advise(f"{found} is under the limit of {percent(limit)}.")
    elif estimate.low > limit:
        outcome = GateOutcome.OVER_LIMIT
        message = advise(f"{found} is over the limit of {percent(limit)}.")
    else:
        outcome = GateOutcome.TOO_LITTLE_EVIDENCE
        message = advise(
            f"Too little evidence. {found} does not lie on one side of the limit of "
            f"{percent(limit)}.",
            step("plan", judge=estimate.judge).to("see what would narrow it"),
        )
    return Gate(outcome, message, validation, estimate)
