"""Measuring a judge: a tuning round, the final test, and the two in turn."""

from truerate.flows.dag import dag
from truerate.judges import Limits, current_version
from truerate.labels import load_members, state_of_test_set
from truerate.projects import open_project
from truerate.tasks.judging import judge_test, judge_tuning
from truerate.tasks.validation import (
    assign_splits,
    claim_test,
    freeze_version,
    measure_agreement,
    score_test,
)
from truerate.validation import FinalTest, Round, State, validation_of


@dag
def tune(project_dir: str, judge: str, limits: Limits | None = None) -> Round:
    """Judge the tuning split, and record how well the verdicts agree with the labels."""
    project = open_project(project_dir)
    splits = assign_splits(project, judge)
    version = freeze_version(project, judge, splits)
    verdicts = judge_tuning(project, judge, version, splits, limits)
    return measure_agreement(project, judge, verdicts, splits)


@dag
def final_test(
    project_dir: str,
    judge: str,
    confirmed: bool = False,
    below_minimum: bool = False,
    limits: Limits | None = None,
) -> FinalTest:
    """Spend the sealed test set on the judge as it is now."""
    project = open_project(project_dir)
    version = current_version(project, judge)
    claim = claim_test(project, judge, version, confirmed=confirmed, below_minimum=below_minimum)
    verdicts = judge_test(project, judge, version, claim, limits)
    return score_test(project, version, claim, verdicts)


@dag
def validate(
    project_dir: str,
    judge: str,
    confirmed: bool = False,
    below_minimum: bool = False,
    limits: Limits | None = None,
) -> FinalTest:
    """Tune and test the judge, unless its final test is current and there is no new one to run."""
    project = open_project(project_dir)
    members = load_members(project, project.judge(judge).mode)
    standing = state_of_test_set(project, members.mode, members.test_set)
    known = validation_of(project, judge, current_version(project, judge))
    retest = known.state == State.OUT_OF_DATE or (known.drift and not standing.spent)
    if known.final_test and not retest and not standing.open_claim:
        return known.final_test
    if not standing.open_claim:
        tune(project_dir, judge, limits)
    return final_test(project_dir, judge, confirmed, below_minimum, limits)
