"""Where each judge stands, and the one next step."""

import math
from dataclasses import dataclass
from datetime import timedelta

from truerate.audits import AuditResult, latest_audit, record_readings
from truerate.errors import Refused
from truerate.estimates import (
    WEEKLY_LABELS,
    Basis,
    Estimate,
    audit_of_sample,
    estimates_of,
    final_test_for_estimate,
    of_newest_traffic,
)
from truerate.judges import JudgeVersion, current_version
from truerate.labels import (
    LABELS_TO_AIM_FOR,
    LABELS_TO_TUNE,
    Members,
    Queue,
    TestSetState,
    label_counts,
    load_members,
    queued_traces,
    refuse_unless_ready,
    state_of_test_set,
    way_to_fresh_test,
    with_splits_assigned,
)
from truerate.monitors import Alert, alerts_of
from truerate.project_folder import ProjectFolder
from truerate.reports.headlines import DescribedHeadline, described_headline
from truerate.reports.queue_sizes import waiting_traces
from truerate.samples import Population
from truerate.steps import Advice, Line, advise, prefixed, step
from truerate.validation import (
    MINIMUM,
    Round,
    State,
    Validation,
    as_of_today,
    both_above,
    refuse_unless_allowed,
    rounds_of,
    validation_of,
    write_lock,
)
from truerate.values import now
from truerate.wording import counted

WIDE_RANGE = 0.1
MANY_LABELS = 200
AUDIT_GIVEN_UP = timedelta(days=14)


@dataclass(frozen=True)
class JudgeStatus:
    judge: str
    version: JudgeVersion
    members: Members
    test_set: TestSetState
    # As recorded.
    rounds: list[Round]
    # Against today's labels.
    last_round: Round | None
    validation: Validation
    headline: DescribedHeadline | None
    # That of the newest traffic, when the final test behind it still describes the judge.
    estimate: Estimate | None
    # The latest one drawn for this judge.
    audit: AuditResult | None
    # Those that are open, newest first.
    alerts: list[Alert]
    next_step: Advice


def judge_status(project: ProjectFolder, judge: str) -> JudgeStatus:
    record_readings(project)
    write_lock(project)
    version = current_version(project, judge)
    members = load_members(project, project.judge(judge).mode)
    test_state = state_of_test_set(project, members.mode, members.test_set)
    validation = validation_of(project, judge, version)
    estimate = _current_estimate(project, judge, validation)
    audit = latest_audit(project, judge)
    headline = described_headline(project, judge, version, validation)
    try:
        advice = _finish_audit(project, audit, test_state) or _next_step(
            project, judge, version, members, test_state, validation, estimate, headline
        )
    except Refused as obstacle:
        # A refusal already says what is in the way and what to do.
        advice = obstacle.advice
        if obstacle.code == "not_ready":
            advice = _when_failures_are_rare(judge, members, advice) or advice
    rounds = rounds_of(project, judge)
    alerts = [one for one in alerts_of(project, judge) if not one.ended_at]
    return JudgeStatus(
        judge,
        version,
        members,
        test_state,
        rounds,
        as_of_today(project, rounds[-1]) if rounds else None,
        validation,
        headline,
        estimate,
        audit,
        alerts,
        _with_conflicts(project, members, advice),
    )


def _with_conflicts(project: ProjectFolder, members: Members, advice: Advice) -> Advice:
    """They seldom block a step, but each one widens a range for as long as it waits."""
    if any(one.arguments.get("queue") == Queue.CONFLICTS for one in advice.steps):
        return advice
    if not (waiting := waiting_traces(project, members.mode, Queue.CONFLICTS)[Queue.CONFLICTS]):
        return advice
    settle = step("label", mode=members.mode, queue=Queue.CONFLICTS)
    text = f"{advice.text} Reviewers conflict on {counted(waiting, 'trace')}."
    return advise(text.lstrip(), *advice.steps, settle.to("settle the conflicts"))


def _current_estimate(
    project: ProjectFolder, judge: str, validation: Validation
) -> Estimate | None:
    if (test := validation.current_test) is None:
        return None
    current = [e for e in estimates_of(project, judge) if e.final_test_id == test.final_test_id]
    return of_newest_traffic(project, current)


def _next_step(
    project: ProjectFolder,
    judge: str,
    version: JudgeVersion,
    members: Members,
    test_state: TestSetState,
    validation: Validation,
    estimate: Estimate | None,
    headline: DescribedHeadline | None,
) -> Advice:
    claim = test_state.open_claim
    if claim is not None and claim.fingerprint == version.fingerprint:
        return advise("The final test is unfinished.", step("final", judge=judge).to("carry on"))
    if rechecks := sum(member.recheck and not member.forgotten for member in members.all):
        return advise(
            f"The definition changed, so re-check {counted(rechecks, 'implied pass label')}.",
            step("label", mode=members.mode, queue=Queue.RECHECK),
        )
    if validation.state == State.DRIFTED and test_state.spent:
        return prefixed(
            "An audit shows that the judge no longer errs as it did in its final test, so "
            "estimates use the audit's numbers. A fresh final test clears this. ",
            way_to_fresh_test(project, members),
        )
    if validation.state == State.VALIDATED:
        final_test_for_estimate(project, judge, version)
        return _after_validation(project, judge, estimate, headline)
    if not members.all and not project.store.value("SELECT count(*) FROM {stored.traces}"):
        labelled = step("import_traces", source="FILE", mode=members.mode, label="FIELD")
        return advise("Import your traces and labels.", labelled)
    refuse_unless_ready(project, members)
    if validation.state in (State.BELOW_MINIMUM, State.OVERFIT):
        return advise(
            "Improve the judge or use a stronger model, then tune again.",
            step("tune", judge=judge),
            step("disagreements", judge=judge, test=True).to("see what it got wrong"),
        )
    if validation.state == State.OUT_OF_DATE and test_state.spent:
        final_test_for_estimate(project, judge, version)
    members = with_splits_assigned(project, members, test_state)
    refuse_unless_allowed(project, judge, version, members, test_state)
    return advise("The judge is ready for its final test.", step("final", judge=judge))


def _after_validation(
    project: ProjectFolder,
    judge: str,
    estimate: Estimate | None,
    described: DescribedHeadline | None,
) -> Advice:
    mode, monitors = project.judge(judge).mode, project.settings.monitors
    waiting = waiting_traces(project, mode, Queue.AUDIT)[Queue.AUDIT]
    to_label = f"Label the traces drawn from production ({waiting:,} to go)."
    if waiting and any(monitor.labels for monitor in monitors.values()):
        return advise(to_label, step("label", queue=Queue.AUDIT))
    on_production = step("serve") if monitors else step("estimate", judge=judge, traces="FILE")
    if estimate is None or estimate.population != Population.PRODUCTION:
        return advise("Estimate the true failure rate from production traces.", on_production)
    if waiting:
        return advise(
            f"An audit is unfinished. {to_label}",
            step("label", queue=Queue.AUDIT),
            on_production.to("go on without them"),
        )
    is_weekly = described is not None and described.headline.basis == WEEKLY_LABELS
    if (
        not is_weekly
        and estimate.basis != Basis.OWN_AUDIT
        and estimate.high - estimate.low > WIDE_RANGE
    ):
        audit = audit_of_sample(estimate)
        return advise(f"Narrow the range with {audit.arguments['labels']} labels.", audit)
    return advise("Keep the rate current with new production traces.", on_production)


def _finish_audit(
    project: ProjectFolder, result: AuditResult | None, test_state: TestSetState
) -> Advice | None:
    """Traces skipped on purpose, or an audit that was given up, must not hold up later steps."""
    if result is None or test_state.open_claim or now() - result.audit.drawn_at > AUDIT_GIVEN_UP:
        return None
    audit = result.audit
    left = audit.drawn - result.labelled - result.skipped
    if not (left and queued_traces(project, audit.mode, Queue.AUDIT, 1)):
        return None
    return advise(
        f"Label the audit's traces ({result.to_label:,} to go).",
        step("label", queue=Queue.AUDIT),
        step("audit", judge=audit.judge),
    )


def _when_failures_are_rare(judge: str, members: Members, usual: Advice) -> Advice | None:
    """Filling a test can take more labels than measuring the rate with no test at all."""
    counts = label_counts(members)
    missing = counts.missing(LABELS_TO_TUNE).failures
    labels = math.ceil(missing * counts.total / max(counts.failures, 1))
    if counts.good < LABELS_TO_AIM_FOR or labels < MANY_LABELS:
        return None
    return advise(
        f"Failures are rare here: {counts.failures} in {counts.total:,} labels. At that rate, "
        f"finding the {missing} more that are needed takes about {labels:,} random labels. "
        "An audit gives the failure rate and the judge's two numbers with no final test.",
        step("audit", judge=judge, traces="FILE"),
        usual.steps[0].to("go on labelling instead"),
    )


def step_after_round(project: ProjectFolder, tuned: Round) -> Line:
    if both_above(tuned, MINIMUM):
        return judge_status(project, tuned.judge).next_step
    return advise("See what it got wrong.", step("disagreements", judge=tuned.judge))
