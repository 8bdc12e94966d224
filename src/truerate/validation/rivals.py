"""Testing every judge at once, when judges of one failure mode share a single test set."""

from truerate.errors import Refused
from truerate.project_folder import ProjectFolder
from truerate.steps import step
from truerate.validation.state import what_remains
from truerate.validation.tables import FinalTest
from truerate.wording import listed


def standing_test(project: ProjectFolder, judge: str) -> FinalTest | None:
    """None if the judge needs a test. The order of names must not decide who spends the set."""
    if finished := what_remains(project, judge).finished:
        return finished
    mode = project.judge(judge).mode
    others = (name for name, one in project.settings.judges.items() if one.mode == mode)
    if rivals := [x for x in others if x != judge and not what_remains(project, x).finished]:
        raise Refused(
            "several_judges",
            f"The test set of {mode} can be spent once, and {listed(rivals)} could also use it. "
            "Name the one judge to test.",
            step("final", judge=judge),
        )
    return None
