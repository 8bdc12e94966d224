"""What is still to do before a judge counts as tested."""

from dataclasses import dataclass

from truerate.judges import current_version
from truerate.labels import load_members, state_of_test_set
from truerate.project_folder import ProjectFolder
from truerate.validation.state import State, validation_of
from truerate.validation.tables import FinalTest


@dataclass(frozen=True)
class Remaining:
    # The final test, when there is no new one to run.
    finished: FinalTest | None = None
    needs_round: bool = False


def what_remains(project: ProjectFolder, judge: str) -> Remaining:
    members = load_members(project, project.judge(judge).mode)
    test_set = state_of_test_set(project, members.mode, members.test_set)
    known = validation_of(project, judge, current_version(project, judge))
    if test_set.open_claim:
        # An interrupted test carries on from where it stopped.
        return Remaining()
    retest = known.state == State.OUT_OF_DATE or (known.drift and not test_set.spent)
    if known.final_test and not retest:
        return Remaining(finished=known.final_test)
    return Remaining(needs_round=True)
