"""The stages that call a model."""

from truerate.judging.version import JudgeVersion
from truerate.project import Project
from truerate.protocol import final_tests, rounds, samples
from truerate.protocol.members import Members
from truerate.protocol.runs import Limits
from truerate.store.tables.measurements import Claim, FinalTest
from truerate.store.tables.traces import Sample
from truerate.store.tables.verdicts import Run
from truerate.tasks.cluster import calling
from truerate.tasks.stage import stage


@stage
def judge_tuning(
    project: Project, judge: str, version: JudgeVersion, splits: Members, limits: Limits | None
) -> Run:
    with calling(project, judge, limits) as options:
        return rounds.judge_tuning(project, judge, version, splits, options)


@stage
def judge_test(
    project: Project, judge: str, version: JudgeVersion, claim: Claim, limits: Limits | None
) -> Run:
    with calling(project, judge, limits) as options:
        return final_tests.judge_test(project, judge, version, claim, options)


@stage
def judge_sample(
    project: Project,
    judge: str,
    version: JudgeVersion,
    test: FinalTest,
    sample: Sample,
    limits: Limits | None,
) -> Run:
    with calling(project, judge, limits) as options:
        return samples.judge_sample(project, judge, version, sample, options, test.reported_models)
