"""The judge versions whose loss would cost a validation."""

from contextlib import suppress
from dataclasses import dataclass

from truerate.errors import BadInput
from truerate.judges import (
    VERSIONS,
    JudgeVersion,
    current_version,
    forgotten_versions,
    stored_version,
)
from truerate.labels import load_members, state_of_test_set
from truerate.project_folder import ProjectFolder
from truerate.validation import Outcome, known_final_tests


@dataclass(frozen=True)
class ReliedOn:
    judge: str
    version: JudgeVersion
    # The traces of its final test, if that is unfinished.
    unfinished_test: tuple[str, ...] = ()


def versions_relied_on(project: ProjectFolder) -> list[ReliedOn]:
    """Each judge as it is, if validated; its last validated version; and one under test."""
    whole = {row.fingerprint for row in project.store.find(VERSIONS)} - forgotten_versions(project)
    found = []
    for judge, settings in project.settings.judges.items():
        tests = (one.test for one in known_final_tests(project, settings.mode))
        validated = [test for test in tests if test.outcome == Outcome.VALIDATED]
        # A prompt can be half written.
        with suppress(BadInput):
            current = current_version(project, judge)
            if not current.absent and current.fingerprint in {one.fingerprint for one in validated}:
                found.append(ReliedOn(judge, current))
        # Monitors keep to it while the judge is being edited.
        for last in [test.fingerprint for test in validated if test.judge == judge][-1:]:
            if last in whole:
                found.append(ReliedOn(judge, stored_version(project, last)))
        test_set = load_members(project, settings.mode).test_set
        claim = state_of_test_set(project, settings.mode, test_set).open_claim
        if claim and claim.fingerprint and claim.fingerprint in whole:
            version = stored_version(project, claim.fingerprint)
            found.append(ReliedOn(claim.judge or judge, version, claim.trace_ids))
    return found
