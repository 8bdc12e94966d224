"""truerate audit, plan and suspects."""

from dataclasses import asdict
from typing import Annotated

import typer

from truerate.app.cli.audit_json import audit_json
from truerate.app.cli.results import MaxCalls, MaxCost
from truerate.app.cli.shell import JudgeArgument, answer, open_project
from truerate.arguments import only_with
from truerate.audits import AuditResult, audit_results, latest_audit, record_readings
from truerate.estimates import describe_plan, plan_labels
from truerate.flows import auditing
from truerate.flows.dag import on_prefect_if_configured
from truerate.judges import Limits
from truerate.labels import Queue, queued_traces
from truerate.project_folder import ProjectFolder
from truerate.reports import describe_audit, judge_status
from truerate.samples import DEFAULT_SAMPLE_SIZE
from truerate.steps import indented
from truerate.wording import command, counted


def audit(
    judge: JudgeArgument = None,
    labels: Annotated[
        int | None, typer.Option(metavar="N", help="How many traces to draw. 100 if not given.")
    ] = None,
    traces: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Judge a sample of these first. Needs no final test."),
    ] = None,
    size: Annotated[
        int | None, typer.Option("--sample", min=1, metavar="N", help="With --traces: how many.")
    ] = None,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Draw traces from a judged sample for people to label, or show what their labels say.

    With neither --labels nor --traces, it shows the judge's latest audit.
    """
    project = open_project()
    judge = project.judge_name(judge)
    mode = project.judge(judge).mode
    only_with("--traces FILE", traces, sample=size, max_cost=max_cost, max_calls=max_calls)
    result = latest_audit(project, judge)
    if labels is not None or traces is not None or result is None:
        with on_prefect_if_configured(project):
            drawn = auditing.audit(
                str(project.root),
                judge,
                auditing.DEFAULT_LABELS if labels is None else labels,
                traces,
                size or DEFAULT_SAMPLE_SIZE,
                Limits(max_cost=max_cost, max_calls=max_calls),
            )
        (result,) = audit_results(project, mode, audit_id=drawn.audit_id)
    record_readings(project)
    _answer_audit(project, judge, result)


def plan(
    judge: JudgeArgument = None,
    points: Annotated[
        float, typer.Option("--margin", metavar="POINTS", help="The wanted plus or minus.")
    ] = 2,
    rate: Annotated[
        float | None, typer.Option(help="The failure rate that you expect, such as 0.05.")
    ] = None,
) -> None:
    """Say how many labels of which kind, and how many sampled traces, a margin takes."""
    project = open_project()
    found = plan_labels(project, project.judge_name(judge), points, rate)
    sources = {"numbers_from": found.numbers_from, "rate_from": found.rate_from}
    answer(describe_plan(found), {"judge": found.judge, **asdict(found.plan), **sources})


def suspects(
    judge: JudgeArgument = None,
    size: Annotated[
        int, typer.Option("--sample", min=1, metavar="N", help="How many to judge, at most.")
    ] = DEFAULT_SAMPLE_SIZE,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Judge the project's unlabelled traces, to find rare failures to label."""
    project = open_project()
    judge = project.judge_name(judge)
    limits = Limits(max_cost=max_cost, max_calls=max_calls)
    with on_prefect_if_configured(project):
        run = auditing.find_suspects(str(project.root), judge, size, limits)
    waiting = len(queued_traces(project, run.mode, Queue.SUSPECTS, 10**9))
    lines = [f"{judge} flagged {run.flagged:,} of {counted(run.traces, 'unlabelled trace')}."]
    if waiting:
        lines += [
            "Their labels go to tuning, where they are scored separately, and never to a test.",
            f"Next: {command('label', run.mode, '--queue', Queue.SUSPECTS)}",
        ]
    answer(lines, {"judge": judge, "judged": run.traces, "flagged": run.flagged, "queue": waiting})


def _answer_audit(project: ProjectFolder, judge: str, result: AuditResult) -> None:
    status, drawn = judge_status(project, judge), result.audit
    test = status.validation.final_test
    earlier = "" if drawn.fingerprint == status.version.fingerprint else ", of an earlier version"
    answer(
        [
            f"Audit of {judge}, drawn {drawn.drawn_at:%Y-%m-%d}{earlier}",
            *indented(describe_audit(result, test)),
            f"Next: {status.next_step}",
        ],
        audit_json(result, test) | {"next_step": str(status.next_step)},
    )
