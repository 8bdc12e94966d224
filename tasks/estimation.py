"""The stages that turn production traces into a corrected rate."""

from truerate.project import Project
from truerate.protocol import estimates, samples
from truerate.store.tables.estimates import Estimate
from truerate.store.tables.measurements import FinalTest
from truerate.store.tables.traces import Sample
from truerate.store.tables.verdicts import Run
from truerate.tasks.artifacts import show_estimate
from truerate.tasks.stage import stage

check_final_test = stage(estimates.final_test_for_estimate)


@stage
def draw_sample(project: Project, judge: str, source: str | None, size: int) -> Sample:
    mode = project.judge(judge).mode
    if source is None:
        sample = samples.sample_unlabelled(project, mode, size)
    else:
        sample = samples.sample_source(project, [mode], source, size)
    estimates.refuse_empty_sample(sample, judge)
    return sample


@stage
def correct_rate(
    project: Project, judge: str, test: FinalTest, sample: Sample, run: Run
) -> Estimate:
    estimate = estimates.record_estimate(project, judge, test, sample, run)
    show_estimate(estimate)
    return estimate
