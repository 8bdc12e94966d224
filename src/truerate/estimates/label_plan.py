"""How many labels and sampled traces a wanted margin takes, from a project's own numbers."""

from collections.abc import Iterator
from dataclasses import dataclass

from truerate.audits import audit_results, fullest
from truerate.errors import BadInput, Refused
from truerate.estimates.correction import effective_counts
from truerate.estimates.descriptions import describe_rate
from truerate.estimates.error_rates import error_rates_for
from truerate.estimates.headlines import headline_of
from truerate.estimates.records import estimates_of
from truerate.judges import JudgeVersion, current_version
from truerate.project_folder import ProjectFolder
from truerate.samples import Population
from truerate.stats import MOST_LABELS, MarginPlan, likely_rate, plan_margin
from truerate.steps import Line, advise, step
from truerate.validation import FinalTest, round_of_version, validation_of
from truerate.wording import percent

ASSUMED_RATE = 0.1


@dataclass(frozen=True)
class LabelPlan:
    judge: str
    plan: MarginPlan
    # Where the judge's two numbers and the expected rate came from, in words.
    numbers_from: str
    rate_from: str


def plan_labels(
    project: ProjectFolder, judge: str, points: float, rate: float | None = None
) -> LabelPlan:
    if not 0.1 <= points <= 50:
        raise BadInput(f"The margin is in points, from 0.1 to 50 (2 for 2%), not {points:g}.")
    if rate is not None and not 0 < rate < 1:
        raise BadInput(f"A rate lies between 0 and 1 (0.05 for 5%), and cannot be {rate:g}.")
    version, mode = current_version(project, judge), project.judge(judge).mode
    whole = (one for one in audit_results(project, mode) if one.audit.population != Population.PART)
    audits = [one for one in fullest(whole) if one.is_headline]
    validation = validation_of(project, judge, version)
    counts, numbers_from = _two_numbers(project, judge, version, validation.current_test)
    rate_from = "as given"
    if rate is None:
        rate, rate_from = _expected_rate(project, judge, version, counts)
    measured = validation.final_test or round_of_version(project, mode, version.fingerprint)
    in_test = (measured.failures_design_effect, measured.good_design_effect) if measured else (1, 1)
    in_sample = [one.design_effect for one in estimates_of(project, judge)[-1:]]
    in_sample += [one.design_effect for one in audits[-1:]]
    plan = plan_margin(
        **counts,
        rate=rate,
        margin=points / 100,
        sample_effect=max(in_sample, default=1),
        test_effects=in_test,
    )
    return LabelPlan(judge, plan, numbers_from, rate_from)


def describe_plan(found: LabelPlan) -> Iterator[Line]:
    plan, judge = found.plan, found.judge
    beyond = f"out of reach, even with {MOST_LABELS:,} labels"
    yield f"For a range of plus or minus {100 * plan.margin:g} points"
    yield f"  Expected failure rate: {percent(plan.expected_rate)}, {found.rate_from}"
    yield f"  The judge's two numbers: from {found.numbers_from}"
    if audit := plan.by_audit:
        yield (
            f"By an audit: judge {audit.sampled:,} traces, then label {audit.labels:,} of them "
            f"(about {audit.flagged_labels:,} flagged and {audit.passed_labels:,} passed)"
        )
        yield advise(
            "  ",
            step("audit", judge=judge, traces="FILE", sample=audit.sampled, labels=audit.labels),
        )
    else:
        yield f"By an audit: {beyond}"
    if test := plan.by_final_test:
        yield (
            f"By a final test alone: {test.fail_labels:,} fail and {test.pass_labels:,} pass "
            f"labels in the test, then {test.sampled:,} sampled traces for each estimate"
        )
    else:
        yield f"By a final test alone: {beyond}"
    yield "These give that margin on average. The range that you get may be wider or narrower."


def _two_numbers(
    project: ProjectFolder, judge: str, version: JudgeVersion, test: FinalTest | None
) -> tuple[dict[str, float], str]:
    mode = project.judge(judge).mode
    if rates := error_rates_for(project, mode, version.fingerprint, test):
        counts = rates.as_counts()
        if not rates.audits:
            return counts, "its final test"
        if counts["failures"] and counts["good"]:
            return counts, f"the audit of {rates.audits[-1].audit.drawn_at:%Y-%m-%d}"
    if tuned := round_of_version(project, mode, version.fingerprint):
        return effective_counts(tuned), f"tuning round {tuned.number}, which may flatter it"
    raise Refused(
        "no_round",
        f"A plan needs the judge's two numbers, and this version of {judge} has none.",
        step("tune", judge=judge),
    )


def _expected_rate(
    project: ProjectFolder, judge: str, version: JudgeVersion, counts: dict[str, float]
) -> tuple[float, str]:
    headline, own_guess = headline_of(project, judge), "(--rate gives your own guess)"
    if headline is None:
        return ASSUMED_RATE, f"assumed, as there is no estimate yet {own_guess}"
    if headline.rate is not None:
        shown = describe_rate(headline.rate, headline.low, headline.high)
        if 0 < headline.rate < 1:
            return headline.rate, f"from the current rate: {shown}"
        # Planning on 0% or 100% would promise too much.
        return (headline.low + headline.high) / 2, f"the middle of the current range: {shown}"
    (last,) = (e for e in estimates_of(project, judge) if e.estimate_id == headline.estimate_id)
    if last.contradiction == "mix_moved" or last.fingerprint != version.fingerprint:
        return ASSUMED_RATE, f"assumed, as the current rate is unknown {own_guess}"
    rate = likely_rate(**counts, flagged=last.flagged, sampled=last.sampled)
    flags = f"{last.flagged:,} flagged of {last.sampled:,}"
    return rate, f"a figure to plan on from {flags}, as the current rate is unknown"
