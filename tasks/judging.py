"""The stages that call a model."""

from truerate.judges import JudgeVersion, Limits, Run
from truerate.labels import Claim, Members
from truerate.project_folder import ProjectFolder
from truerate.samples import Sample
from truerate.samples import drawing as samples
from truerate.tasks.cluster import calling
from truerate.tasks.stage import stage
from truerate.validation import FinalTest, final_tests, rounds


@stage
def judge_tuning(
    project: ProjectFolder,
    judge: str,
    version: JudgeVersion,
    splits: Members,
    limits: Limits | None,
) -> Run:
    with calling(project, judge, limits) as options:
        return rounds.judge_tuning(project, judge, version, splits, options)


@stage
def judge_test(
    project: ProjectFolder, judge: str, version: JudgeVersion, claim: Claim, limits: Limits | None
) -> Run:
    with calling(project, judge, limits) as options:
        return final_tests.judge_test(project, judge, version, claim, options)


@stage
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
