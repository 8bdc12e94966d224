"""The next step after a tuning round."""

from truerate.project_folder import ProjectFolder
from truerate.reports.status import judge_status
from truerate.steps import Line, advise, step
from truerate.validation import MINIMUM, Round, both_above


def step_after_round(project: ProjectFolder, tuned: Round) -> Line:
    if both_above(tuned, MINIMUM):
        return judge_status(project, tuned.judge).next_step
    return advise("See what it got wrong.", step("disagreements", judge=tuned.judge))
