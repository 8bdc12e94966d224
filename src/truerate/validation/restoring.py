"""What has changed since a final test, and putting it back."""

from contextlib import suppress
from dataclasses import dataclass

from truerate.errors import BadInput, Refused
from truerate.judges import (
    VERSIONS,
    JudgeVersion,
    PartChange,
    changes_between,
    check_restorable,
    current_version,
    forgotten_versions,
    judges_changed_with,
    record_version,
    restore_version,
    stored_version,
)
from truerate.labels import CLAIMS, load_members, relabels_of, undo_relabels
from truerate.project_folder import ProjectFolder
from truerate.steps import step
from truerate.validation.known_tests import known_final_tests
from truerate.validation.state import State, changed_test_labels, validation_of
from truerate.validation.tables import FinalTest
from truerate.values import PassFail


@dataclass(frozen=True)
class ChangedLabel:
    trace_id: str
    tested: PassFail
    # None on a tie, or with no label.
    now: PassFail | None
    # Undoing its relabels brings the tested label back. A blind label is never undone.
    can_undo: bool


@dataclass(frozen=True)
class ChangesSinceTest:
    test: FinalTest
    # From the tested version to today's. None if today's files make no version.
    parts: tuple[PartChange, ...] | None
    labels: tuple[ChangedLabel, ...]
    # The judges that restoring would change as well.
    also_changes: tuple[str, ...]
    obstacle: Refused | BadInput | None

    @property
    def can_restore(self) -> bool:
        return not self.obstacle and (self.parts != () or any(x.can_undo for x in self.labels))


def changes_since_test(project: ProjectFolder, judge: str) -> ChangesSinceTest | None:
    """None unless the judge has a final test that no longer describes it."""
    now = _version_if_sound(project, judge)
    if now is None:
        tests = (one.test for one in known_final_tests(project, project.judge(judge).mode)[::-1])
        test = next((one for one in tests if one.judge == judge), None)
    else:
        validation = validation_of(project, judge, now)
        is_stale = validation.state == State.OUT_OF_DATE and not validation.misread
        test = validation.final_test if is_stale else None
    if test is None:
        return None
    labels = _changed_labels(project, test)
    if now and now.fingerprint == test.fingerprint:
        return ChangesSinceTest(test, (), labels, (), None)
    parts = None
    try:
        tested = _tested_version(project, test)
        parts = tuple(changes_between(tested, now)) if now else None
        check_restorable(project, judge, tested)
    except (Refused, BadInput) as obstacle:
        return ChangesSinceTest(test, parts or (), labels, (), obstacle)
    others = tuple(judges_changed_with(project, judge, tested))
    return ChangesSinceTest(test, parts, labels, others, None)


def changes_to_restore(project: ProjectFolder, judge: str) -> ChangesSinceTest:
    if changes := changes_since_test(project, judge):
        return changes
    raise Refused(
        "nothing_to_restore",
        f"No change has put a final test of {judge} out of date, so there is nothing to restore.",
        step("status", judge=judge),
    )


def restore_tested(project: ProjectFolder, judge: str) -> ChangesSinceTest:
    """Gives what it undid. The version that it replaces stays on record."""
    with project.store.lock():
        changes = changes_to_restore(project, judge)
        if changes.obstacle:
            raise changes.obstacle
        if changes.parts != ():
            if (now := _version_if_sound(project, judge)) and not now.absent:
                record_version(project, now)
            restore_version(project, judge, _tested_version(project, changes.test))
        relabelled = [one.trace_id for one in changes.labels if one.can_undo]
        undo_relabels(project, changes.test.mode, relabelled)
    return changes


def _version_if_sound(project: ProjectFolder, judge: str) -> JudgeVersion | None:
    with suppress(BadInput):
        return current_version(project, judge)
    return None


def _tested_version(project: ProjectFolder, test: FinalTest) -> JudgeVersion:
    if test.fingerprint in forgotten_versions(project):
        raise Refused("cannot_restore", "Text of the tested version has been forgotten.")
    if not project.store.find(VERSIONS, fingerprint=test.fingerprint):
        raise Refused(
            "cannot_restore",
            "The test ran in another data folder, so the tested version is not on record here. "
            "Use git to get the prompt and settings back.",
        )
    return stored_version(project, test.fingerprint)


def _changed_labels(project: ProjectFolder, test: FinalTest) -> tuple[ChangedLabel, ...]:
    if not (changed := changed_test_labels(project, test)):
        return ()
    (claim,) = project.store.find(CLAIMS, claim_id=test.final_test_id)
    tested = dict(zip(claim.trace_ids, claim.labels, strict=True))
    today, relabels = load_members(project, test.mode).by_id, relabels_of(project, test.mode)
    return tuple(
        ChangedLabel(
            one,
            tested[one],
            today[one].label,
            one in relabels and today[one].blind_label == tested[one] and not today[one].recheck,
        )
        for one in changed
    )
