"""One audit for every failure mode."""

from pathlib import Path

from truerate.audits import DEFAULT_LABELS, AnyAudit, check_budget
from truerate.estimates import judge_of_each_mode
from truerate.judges import Limits, current_version
from truerate.projects import open_project
from truerate.samples import DEFAULT_SAMPLE_SIZE
from truerate.tasks.any_failure import draw_any_audit
from truerate.tasks.auditing import find_judged_sample, judge_for_audit, sample_period
from truerate.tasks.estimation import draw_sample
from truerate.tasks.options import flow
from truerate.traces import slice_fields


@flow
def audit_any(
    project_dir: str | Path,
    labels: int = DEFAULT_LABELS,
    traces: str | Path | None = None,
    sample: int = DEFAULT_SAMPLE_SIZE,
    limits: Limits | None = None,
    during: str | None = None,
    monitor: str | None = None,
    where: str | None = None,
    by: str | None = None,
) -> AnyAudit:
    """Have a judge of each failure mode read one sample, and draw traces to label for them all."""
    check_budget(labels)
    # They steer no draw. Naming them refuses a wrong one before any call.
    fields = slice_fields([by] if by else ())
    project = open_project(project_dir)
    versions = {judge: current_version(project, judge) for judge in judge_of_each_mode(project)}
    # A recorded judge keeps a larger sample than the others should be paid to read.
    first = min(versions, key=lambda judge: versions[judge].is_recorded)
    if during is not None:
        drawn, _ = sample_period(project, first, monitor, during, fields)
    elif traces is None:
        drawn, _ = find_judged_sample(project, first, versions[first], where, fields)
    else:
        drawn = draw_sample(project, first, traces, sample, where, fields)
    verdicts = [judge_for_audit(project, *judge, drawn, limits) for judge in versions.items()]
    return draw_any_audit(project, drawn, verdicts, labels)
