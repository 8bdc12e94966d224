"""truerate audit, plan and suspects."""

from typing import Annotated

import typer

from truerate.app.cli.results import MaxCalls, MaxCost
from truerate.app.cli.shell import JudgeArgument, answer, api_project, open_project, show
from truerate.flows import auditing
from truerate.flows.dag import on_prefect_if_configured
from truerate.judges import Limits
from truerate.labels import Queue, queued_traces
from truerate.samples import DEFAULT_SAMPLE_SIZE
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
        int | None, typer.Option("--sample", metavar="N", help="With --traces: how many.")
    ] = None,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Draw traces from a judged sample for people to label, or show what their labels say.

    With neither --labels nor --traces, it shows the judge's latest audit.
    """
    show(
        api_project().audit(
            judge, labels=labels, traces=traces, sample=size, max_cost=max_cost, max_calls=max_calls
        )
    )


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
    show(api_project().plan(judge, margin=points, rate=rate))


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
