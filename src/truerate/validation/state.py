"""Whether a judge version has a final test that still describes it, and what is left to do."""

from dataclasses import dataclass
from enum import StrEnum

from truerate.errors import Refused
from truerate.judges import (
    JudgeVersion,
    changed_parts,
    current_version,
    describe_changes,
    find_run,
    forgotten_versions,
    run_verdicts,
    sent_differently,
    stored_version,
)
from truerate.labels import (
    CLAIMS,
    load_members,
    refuse_unless_ready,
    state_of_test_set,
    way_to_fresh_test,
    with_splits_assigned,
)
from truerate.project_folder import ProjectFolder
from truerate.steps import Advice, advise, step
from truerate.store import store_exists
from truerate.traces import load_traces
from truerate.validation.combined_tests import counted_together
from truerate.validation.drift import drift_since
from truerate.validation.final_checks import already_spent, refuse_unless_allowed
from truerate.validation.known_tests import earlier_tests, known_final_tests
from truerate.validation.lock_format import Drift, LockedTest
from truerate.validation.tables import FinalTest, Outcome
from truerate.wording import counted


class State(StrEnum):
    NO_FINAL_TEST = "no_final_test"
    OUT_OF_DATE = "out_of_date"
    BELOW_MINIMUM = "below_minimum"
    OVERFIT = "overfit"
    DRIFTED = "drifted"
    VALIDATED = "validated"


@dataclass(frozen=True)
class Validation:
    state: State
    # With the counts of all the version's tests. When it is out of date: the test
    # that no longer applies, and what changed since.
    final_test: FinalTest | None = None
    changed: tuple[str, ...] = ()
    # What an audit has found to differ from the final test.
    drift: tuple[Drift, ...] = ()
    # When it is out of date: False if `forget` has erased what undoing would need.
    can_undo: bool = True
    # The test was run on traces that were misread, which nobody would want to undo.
    misread: bool = False

    @property
    def current_test(self) -> FinalTest | None:
        return None if self.state == State.OUT_OF_DATE else self.final_test

    @property
    def why_out_of_date(self) -> str:
        what = f": {describe_changes(self.changed)} changed" if self.changed else ""
        if self.misread:
            return f"The final test is out of date{what}, so it measured the judge on other text."
        way_back = (
            "Undoing the change restores it."
            if self.can_undo
            else "Text that it needs has been forgotten, so nothing restores it."
        )
        return f"The final test is out of date{what}. {way_back}"


@dataclass(frozen=True)
class Remaining:
    # The final test, when there is no new one to run.
    finished: FinalTest | None = None
    needs_round: bool = False


def validation_of(project: ProjectFolder, judge: str, version: JudgeVersion) -> Validation:
    """It belongs to the version, whatever the judge is called. With no store, the lock decides."""
    known = known_final_tests(project, project.judge(judge).mode)
    if own := [one for one in known if one.test.fingerprint == version.fingerprint]:
        last = own[-1]
        test = counted_together([*earlier_tests(project, last.test), last.test])
        if count := changed_test_traces(project, last):
            reading = (f"the reading of {counted(count, 'test trace')}",)
            return Validation(State.OUT_OF_DATE, test, reading, can_undo=False, misread=True)
        if changed := _changed_labels(project, last):
            return Validation(State.OUT_OF_DATE, test, changed, can_undo=not is_lost(project, last))
        drift = drift_since(project, test)
        drifted = drift and test.outcome == Outcome.VALIDATED
        return Validation(State.DRIFTED if drifted else State(test.outcome), test, drift=drift)
    if earlier := [one for one in known if one.test.judge == judge]:
        last = earlier[-1]
        changed, can_undo = changed_parts(last.parts, version.parts), not is_lost(project, last)
        return Validation(State.OUT_OF_DATE, last.test, changed, can_undo=can_undo)
    return Validation(State.NO_FINAL_TEST)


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


def refuse_spent_test(project: ProjectFolder, judge: str) -> None:
    """Before a round that is run only for the sake of a test, and may cost money."""
    members = load_members(project, project.judge(judge).mode)
    if (test_set := state_of_test_set(project, members.mode, members.test_set)).spent:
        raise already_spent(project, members, test_set.claim)


def is_lost(project: ProjectFolder, locked: LockedTest) -> bool:
    """Its version lost text, or a label changed on a trace that can never be labelled again."""
    test = locked.test
    if test.fingerprint in forgotten_versions(project):
        return True
    changed = changed_test_labels(project, test)
    if changed is None:
        return locked.lost
    return bool(changed) and len(load_traces(project, changed)) < len(changed)


def finished_test(project: ProjectFolder, judge: str) -> FinalTest:
    """The test whose verdicts people may read, current or not."""
    test = validation_of(project, judge, current_version(project, judge)).final_test
    if test is None:
        raise Refused(
            "no_final_test",
            "The test set is sealed until the final test.",
            step("disagreements", judge=judge).to("see those of tuning"),
        )
    return test


def current_final_test(project: ProjectFolder, judge: str, version: JudgeVersion) -> FinalTest:
    validation = validation_of(project, judge, version)
    if validation.final_test is None:
        way = way_to_first_test(project, judge, version)
        raise Refused(
            "no_final_test",
            f"{judge} has had no final test, so its errors are not known and its rate cannot be "
            f"corrected. {way.text}".rstrip(),
            *way.steps,
        )
    if validation.state == State.OUT_OF_DATE:
        raise Refused.advising(
            "out_of_date", way_to_be_current(project, judge, version, validation)
        )
    return validation.final_test


def way_to_be_current(
    project: ProjectFolder, judge: str, version: JudgeVersion, validation: Validation
) -> Advice:
    """Why the test is out of date, the way to a new one, and the way back."""
    way = way_to_next_test(project, judge, version)
    see_changes = step("tune", judge=judge, restore=True, dry_run=True).to("see what changed")
    return advise(
        f"{validation.why_out_of_date} {'Otherwise it' if validation.can_undo else 'It'} needs "
        f"a new test. {way.text}".rstrip(),
        *way.steps,
        *([see_changes] if validation.can_undo and store_exists(project.data_dir) else []),
    )


def way_to_next_test(project: ProjectFolder, judge: str, version: JudgeVersion) -> Advice:
    """For a judge that has had one. In CI, there are no labels to say what it would take."""
    if not store_exists(project.data_dir):
        where = "see the next step in the folder that has the labels"
        return advise("", step("status", judge=judge).to(where))
    members = load_members(project, project.judge(judge).mode)
    if state_of_test_set(project, members.mode, members.test_set).spent:
        return way_to_fresh_test(project, members)
    return way_to_first_test(project, judge, version)


def way_to_first_test(project: ProjectFolder, judge: str, version: JudgeVersion) -> Advice:
    """The test itself, unless it would be refused."""
    try:
        if store_exists(project.data_dir):
            members = load_members(project, project.judge(judge).mode)
            test_state = state_of_test_set(project, members.mode, members.test_set)
            refuse_unless_ready(project, members)
            members = with_splits_assigned(project, members, test_state)
            refuse_unless_allowed(project, judge, version, members, test_state)
    except Refused as obstacle:
        return obstacle.advice
    return advise("", step("final", judge=judge))


def changed_test_labels(project: ProjectFolder, test: FinalTest) -> list[str] | None:
    """The test's traces whose labels differ today. None where it ran in another data folder."""
    exists = store_exists(project.data_dir)
    claims = project.store.find(CLAIMS, claim_id=test.final_test_id) if exists else []
    if not claims:
        return None
    today = load_members(project, test.mode).by_id
    frozen = zip(claims[0].trace_ids, claims[0].labels, strict=True)
    return [trace_id for trace_id, label in frozen if today[trace_id].label != label]


def changed_test_traces(project: ProjectFolder, locked: LockedTest) -> int:
    """How many of the test's own traces its judge would now be sent in other words."""
    test = locked.test
    run = find_run(project, test.final_test_id) if store_exists(project.data_dir) else None
    if run is None:
        return locked.changed_traces
    changed = sent_differently(
        project,
        stored_version(project, test.fingerprint),
        run,
        lambda: load_traces(project, run_verdicts(project, run.run_id)).values(),
    )
    # A trace that has been forgotten since can no longer be looked at.
    return max(len(changed), locked.changed_traces)


def _changed_labels(project: ProjectFolder, locked: LockedTest) -> tuple[str, ...]:
    changed = changed_test_labels(project, locked.test)
    if changed is None:
        return (counted(locked.changed_labels, "test label"),) if locked.changed_labels else ()
    names = ", ".join(changed[:3]) + (", ..." if len(changed) > 3 else "")
    return (f"{counted(len(changed), 'test label')} ({names})",) if changed else ()
