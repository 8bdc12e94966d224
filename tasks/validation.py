"""The tasks that split the labels and measure a judge against them."""

from truerate.judges import JudgeVersion, Limits, Run
from truerate.labels import Claim, Members
from truerate.project_folder import ProjectFolder
from truerate.tasks.cluster import calling
from truerate.tasks.options import task
from truerate.validation import FinalTest, Round, final_tests, rounds


@task
def assign_splits(project: ProjectFolder, judge: str) -> Members:
    return rounds.split_for_tuning(project, judge)


@task
def freeze_version(project: ProjectFolder, judge: str, splits: Members) -> JudgeVersion:
    return rounds.version_for_tuning(project, judge, splits)


@task
def judge_tuning(
    project: ProjectFolder,
    judge: str,
    version: JudgeVersion,
    splits: Members,
    limits: Limits | None,
) -> Run:
    with calling(project, judge, limits) as options:
        return rounds.judge_tuning(project, judge, version, splits, options)


@task
def measure_agreement(project: ProjectFolder, judge: str, verdicts: Run, splits: Members) -> Round:
    return rounds.record_round(project, judge, verdicts, splits)


@task
def claim_test(
    project: ProjectFolder, judge: str, version: JudgeVersion, confirmed: bool, below_minimum: bool
) -> Claim:
    return final_tests.claim_test(
        project, judge, version, confirmed=confirmed, below_minimum=below_minimum
    )


@task
def judge_test(
    project: ProjectFolder, judge: str, version: JudgeVersion, claim: Claim, limits: Limits | None
) -> Run:
    with calling(project, judge, limits) as options:
        return final_tests.judge_test(project, judge, version, claim, options)


@task
def score_test(
    project: ProjectFolder, version: JudgeVersion, claim: Claim, verdicts: Run
) -> FinalTest:
    return final_tests.record_final_test(project, version, claim, verdicts)
