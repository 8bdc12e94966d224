"""Which version of a judge a monitor uses, whatever state its prompt is in just now."""

from dataclasses import dataclass

from truerate.errors import BadInput, Refused
from truerate.estimates import final_test_for_estimate
from truerate.judges import VERSIONS, JudgeVersion, current_version, stored_version
from truerate.project_folder import ProjectFolder
from truerate.steps import step
from truerate.validation import FinalTest, Outcome, State, is_lost, known_final_tests, validation_of
from truerate.watching import watcher


@dataclass(frozen=True)
class Watched:
    judge: str
    version: JudgeVersion
    test: FinalTest
    # The project's files hold another version.
    pinned: bool


def watched_version(project: ProjectFolder, judge: str) -> Watched:
    """The judge as it is, if that is validated. Otherwise its last validated version."""
    try:
        current = current_version(project, judge)
    except BadInput:
        # A prompt can be half written.
        current = None
    version = current
    if current is None or validation_of(project, judge, current).state != State.VALIDATED:
        version = _last_validated(project, judge) or current_version(project, judge)
    assert version is not None
    pinned = current is None or version.fingerprint != current.fingerprint
    if pinned:
        _refuse_other_question_or_model(project, judge, version)
    if version.needs_a_person:
        raise Refused(
            "needs_a_person",
            f"{judge} works by copy and paste, so it cannot run on a schedule.",
            step("estimate", judge=judge, traces="FILE").to("estimate by hand"),
        )
    test = final_test_for_estimate(project, judge, version)
    if pinned:
        watcher().note(
            f"{judge} has been edited, and the edit is not validated. This run keeps to the "
            f"version validated on {test.finished_at:%Y-%m-%d} ({version.fingerprint[:8]})."
        )
    if test.outcome != Outcome.VALIDATED:
        watcher().note(f"{judge} is not validated: its final test's outcome was {test.outcome}.")
    return Watched(judge, version, test, pinned)


def _last_validated(project: ProjectFolder, judge: str) -> JudgeVersion | None:
    for locked in reversed(known_final_tests(project, project.judge(judge).mode)):
        test = locked.test
        if test.judge == judge and test.outcome == Outcome.VALIDATED:
            # A test known only from truerate.lock has no prompt here until its version has run.
            on_record = project.store.find(VERSIONS, fingerprint=test.fingerprint)
            usable = on_record and not is_lost(project, locked)
            return stored_version(project, test.fingerprint) if usable else None
    return None


def _refuse_other_question_or_model(
    project: ProjectFolder, judge: str, version: JudgeVersion
) -> None:
    settings = project.judge(judge)
    way_on = "Undo the change, or validate the judge again."
    validate = step("status", judge=judge).to("see what that takes")
    if version.definition.splitlines() != project.definition(settings.mode).splitlines():
        raise Refused(
            "definition_changed",
            f"The definition of {settings.mode} changed, so the validated version of {judge} "
            f"would measure something else. {way_on}",
            validate,
        )
    # The judge's address now belongs to the new model, and must not be sent the old one's key.
    if (version.name, version.model_version) != (
        settings.model or settings.function or settings.verdict_field,
        settings.model_version,
    ):
        raise Refused(
            "model_changed",
            f"The model of {judge} changed since it was validated on {version.name}. {way_on}",
            validate,
        )
