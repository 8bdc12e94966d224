"""Choosing traces for people to label, with the judge's help."""

from pathlib import Path

from truerate.audits import Audit, check_budget
from truerate.judges import Limits, Run, current_version
from truerate.projects import open_project
from truerate.samples import DEFAULT_SAMPLE_SIZE
from truerate.tasks.auditing import (
    draw_audit,
    find_judged_sample,
    judge_for_audit,
    sample_of_estimate,
    sample_period,
)
from truerate.tasks.estimation import draw_sample
from truerate.tasks.options import flow
from truerate.traces import slice_fields


@flow
def audit(
    project_dir: str | Path,
    judge: str | None = None,
    labels: int | None = None,
    traces: str | Path | None = None,
    sample: int = DEFAULT_SAMPLE_SIZE,
    limits: Limits | None = None,
    during: str | None = None,
    monitor: str | None = None,
    where: str | None = None,
    by: str | None = None,
    estimate: str | None = None,
) -> Audit:
    """Draw the traces whose labels say most, from new traces, a period or a judged sample."""
    check_budget(labels)
    fields = slice_fields([by] if by else ())
    project = open_project(project_dir)
    judge = project.judge_name(judge)
    version = current_version(project, judge)
    if during is not None:
        drawn, known = sample_period(project, judge, monitor, during, fields)
        verdicts = known or judge_for_audit(project, judge, version, drawn, limits)
    elif estimate is not None:
        drawn, known = sample_of_estimate(project, judge, estimate, fields)
        verdicts = known or judge_for_audit(project, judge, version, drawn, limits)
    elif traces is None:
        drawn, verdicts = find_judged_sample(project, judge, version, where, fields)
    else:
        drawn = draw_sample(project, judge, traces, sample, where, fields)
        verdicts = judge_for_audit(project, judge, version, drawn, limits)
    return draw_audit(project, judge, drawn, verdicts, labels, fields)


@flow
def find_suspects(
    project_dir: str | Path,
    judge: str | None = None,
    sample: int = DEFAULT_SAMPLE_SIZE,
    limits: Limits | None = None,
    where: str | None = None,
) -> Run:
    """Judge the project's unlabelled traces, so that the suspects queue can offer the flagged."""
    project = open_project(project_dir)
    judge = project.judge_name(judge)
    version = current_version(project, judge)
    return judge_for_audit(
        project, judge, version, draw_sample(project, judge, None, sample, where), limits
    )
