"""The stages that turn production traces into a corrected rate."""

from truerate.estimates import Estimate
from truerate.estimates import records as estimates
from truerate.judges import Run
from truerate.project_folder import ProjectFolder
from truerate.samples import Sample
from truerate.samples import drawing as samples
from truerate.tasks.artifacts import show_estimate
from truerate.tasks.stage import stage
from truerate.validation import FinalTest

check_final_test = stage(estimates.final_test_for_estimate)


@stage
def draw_sample(project: ProjectFolder, judge: str, source: str | None, size: int) -> Sample:
    mode = project.judge(judge).mode
    if source is None:
        sample = samples.sample_unlabelled(project, mode, size)
    else:
        sample = samples.sample_source(project, [mode], source, size)
    estimates.refuse_empty_sample(sample, judge)
    return sample


@stage
def correct_rate(
    project: ProjectFolder, judge: str, test: FinalTest, sample: Sample, run: Run
) -> Estimate:
    estimate = estimates.record_estimate(project, judge, test, sample, run)
    show_estimate(estimate)
    return estimate
