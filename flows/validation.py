"""Measuring a judge: a tuning round, the final test, and the two in turn."""

from pathlib import Path

from truerate.judges import Limits, current_version, with_pass_word_saved
from truerate.projects import open_project
from truerate.tasks.options import flow
from truerate.tasks.validation import (
    assign_splits,
    claim_test,
    freeze_version,
    judge_test,
    judge_tuning,
    measure_agreement,
    score_test,
)
from truerate.validation import FinalTest, Round, refuse_spent_test, what_remains


@flow
def tune(project_dir: str | Path, judge: str | None = None, limits: Limits | None = None) -> Round:
    """Judge the tuning split, and record how well the verdicts agree with the labels."""
    project = open_project(project_dir)
    judge = project.judge_name(judge)
    project = with_pass_word_saved(project, judge)
    splits = assign_splits(project, judge)
    version = freeze_version(project, judge, splits)
    verdicts = judge_tuning(project, judge, version, splits, limits)
    return measure_agreement(project, judge, verdicts, splits)


@flow
def final_test(
    project_dir: str | Path,
    judge: str | None = None,
    yes: bool = False,
    below_minimum: bool = False,
    limits: Limits | None = None,
) -> FinalTest:
    """Spend the sealed test set on the judge as it is now."""
    project = open_project(project_dir)
    judge = project.judge_name(judge)
    version = current_version(project, judge)
    claim = claim_test(project, judge, version, yes, below_minimum)
    verdicts = judge_test(project, judge, version, claim, limits)
    return score_test(project, version, claim, verdicts)


@flow
def validate(
    project_dir: str | Path,
    judge: str | None = None,
    yes: bool = False,
    below_minimum: bool = False,
    limits: Limits | None = None,
) -> FinalTest:
    """Tune and test the judge, unless its final test is current and there is no new one to run."""
    project = open_project(project_dir)
    judge = project.judge_name(judge)
    remaining = what_remains(project, judge)
    if remaining.finished:
        return remaining.finished
    if remaining.needs_round:
        refuse_spent_test(project, judge)
        tune(project_dir, judge, limits)
    return final_test(project_dir, judge, yes, below_minimum, limits)
