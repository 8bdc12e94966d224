"""The tasks that turn production traces into a corrected rate."""

from pathlib import Path

from truerate.estimates import Estimate, slice_sample
from truerate.estimates import records as estimates
from truerate.judges import JudgeVersion, Limits, Run, current_version
from truerate.project_folder import ProjectFolder
from truerate.samples import Sample, count_source, count_unlabelled, require_fields, size_to_keep
from truerate.samples import drawing as samples
from truerate.tasks.artifacts import show_estimate
from truerate.tasks.cluster import calling
from truerate.tasks.options import task
from truerate.validation import FinalTest


@task
def check_final_test(project: ProjectFolder, judge: str, version: JudgeVersion) -> FinalTest:
    return estimates.final_test_for_estimate(project, judge, version)


@task
def draw_sample(
    project: ProjectFolder,
    judge: str,
    source: str | Path | None,
    size: int,
    where: str | None = None,
    by: tuple[str, ...] = (),
    for_gate: bool = False,
) -> Sample:
    mode, versions = project.judge(judge).mode, [current_version(project, judge)]
    most = size_to_keep(versions, source, size)
    if source is None:
        sample = samples.sample_unlabelled(project, mode, most, where)
        count_unlabelled(project, versions, mode, sample, by)
    else:
        sample = samples.sample_source(project, [mode], str(source), most, where, for_gate)
        count_source(project, versions, str(source), [sample], by=by)
    estimates.refuse_empty_sample(sample, judge)
    require_fields(project, [sample.sample_id], by)
    return sample


@task
def judge_sample(
    project: ProjectFolder,
    judge: str,
    version: JudgeVersion,
    test: FinalTest,
    sample: Sample,
    limits: Limits | None,
) -> Run:
    with calling(project, judge, limits) as options:
        return samples.judge_sample(project, judge, version, sample, options, test.reported_models)


@task
def correct_rate(
    project: ProjectFolder, judge: str, test: FinalTest, sample: Sample, run: Run
) -> Estimate:
    estimate = estimates.record_estimate(project, judge, test, sample, run)
    show_estimate(estimate)
    return estimate


@task
def slice_rate(
    project: ProjectFolder, judge: str, sample: Sample, run: Run, by: tuple[str, ...]
) -> None:
    slice_sample(project, judge, sample.sample_id, run.run_id, by)
