"""The true failure rate: from a tested judge, or from labels onwards."""

from pathlib import Path

from truerate.estimates import Estimate
from truerate.flows.validation import validate
from truerate.judges import Limits, current_version
from truerate.projects import open_project
from truerate.samples import DEFAULT_SAMPLE_SIZE, check_source
from truerate.tasks.estimation import (
    check_final_test,
    correct_rate,
    draw_sample,
    judge_sample,
    slice_rate,
)
from truerate.tasks.options import flow
from truerate.traces import slice_fields
from truerate.validation import refuse_failed_test


@flow
def estimate(
    project_dir: str | Path,
    judge: str | None = None,
    traces: str | Path | None = None,
    sample: int = DEFAULT_SAMPLE_SIZE,
    limits: Limits | None = None,
    where: str | None = None,
    by: str | None = None,
    for_gate: bool = False,
) -> Estimate:
    """Judge a random sample, and correct its rate with the final test's numbers."""
    project = open_project(project_dir)
    judge = project.judge_name(judge)
    version = current_version(project, judge)
    fields = slice_fields([by] if by else ())
    test = check_final_test(project, judge, version)
    drawn = draw_sample(project, judge, traces, sample, where, fields, for_gate)
    verdicts = judge_sample(project, judge, version, test, drawn, limits)
    found = correct_rate(project, judge, test, drawn, verdicts)
    if fields:
        slice_rate(project, judge, drawn, verdicts, fields)
    return found


@flow
def validate_and_estimate(
    project_dir: str | Path,
    judge: str | None = None,
    traces: str | Path | None = None,
    sample: int = DEFAULT_SAMPLE_SIZE,
    yes: bool = False,
    below_minimum: bool = False,
    limits: Limits | None = None,
    where: str | None = None,
) -> Estimate:
    """The whole method. It stops wherever a person must decide, and a second run carries on."""
    project = open_project(project_dir)
    judge = project.judge_name(judge)
    if traces is not None:
        check_source(project, str(traces), where)
    test = validate(project_dir, judge, yes, below_minimum, limits)
    if not below_minimum:
        refuse_failed_test(judge, test)
    return estimate(project_dir, judge, traces, sample, limits, where)
