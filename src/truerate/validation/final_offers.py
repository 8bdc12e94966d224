"""What a final test would spend, for a person who confirms it some time after reading."""

from dataclasses import dataclass

from truerate.errors import BadInput, Refused
from truerate.judges import current_version
from truerate.labels import load_members
from truerate.project_folder import ProjectFolder
from truerate.steps import step
from truerate.validation.final_tests import spending_notice
from truerate.values import digest


@dataclass(frozen=True)
class FinalOffer:
    # Names the version and the test set. A confirmation holds for those alone.
    key: str
    # None when an interrupted test only resumes, or when there is an obstacle.
    spends: str | None
    obstacle: Refused | None


def final_offer(project: ProjectFolder, judge: str, below_minimum: bool) -> FinalOffer:
    key, version = _key(project, judge), current_version(project, judge)
    try:
        spends = spending_notice(project, judge, version, below_minimum=below_minimum)
    except Refused as obstacle:
        return FinalOffer(key, None, obstacle)
    return FinalOffer(key, spends, None)


def refuse_unless_offered(project: ProjectFolder, judge: str, key: str) -> None:
    if key != _key(project, judge):
        raise BadInput(
            "The judge or its test set changed after this was confirmed, so nothing was spent.",
            step("final", judge=judge),
        )


def _key(project: ProjectFolder, judge: str) -> str:
    members = load_members(project, project.judge(judge).mode)
    return digest(current_version(project, judge).fingerprint, members.mode, members.test_set)
