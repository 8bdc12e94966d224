"""The final test: claimed on disk, judged, and scored once."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import Timeout

from truerate.errors import Refused
from truerate.judges import (
    JudgeVersion,
    Purpose,
    Run,
    drop_waiting,
    find_run,
    has_pasted_answers,
    in_blind_order,
    refuse_leaks,
    refuse_values_of_other_versions,
    run_judge,
    run_verdicts,
    stored_version,
)
from truerate.labels import (
    CLAIMS,
    RELEASES,
    Claim,
    ClassCounts,
    Members,
    Release,
    Split,
    assign_splits,
    load_members,
    settle_splits,
    state_of_test_set,
    with_splits_assigned,
)
from truerate.models import CallOptions
from truerate.project_folder import ProjectFolder
from truerate.steps import step
from truerate.validation.agreement import Judged, measure_agreement
from truerate.validation.combined_tests import counted_together
from truerate.validation.final_checks import (
    already_spent,
    refuse_forgotten_test,
    refuse_unless_allowed,
)
from truerate.validation.known_tests import earlier_tests, known_final_tests
from truerate.validation.lock_writing import write_lock
from truerate.validation.outcomes import outcome_of, warnings_of
from truerate.validation.rounds import round_of_version
from truerate.validation.tables import FINAL_TESTS, FinalTest
from truerate.values import digest, now
from truerate.watching import watcher


def spending_notice(
    project: ProjectFolder, judge: str, version: JudgeVersion, *, below_minimum: bool = False
) -> str | None:
    """What a confirmation must say; None when an interrupted test only resumes. It may refuse."""
    members = load_members(project, project.judge(judge).mode)
    test_state = state_of_test_set(project, members.mode, members.test_set)
    members = with_splits_assigned(project, members, test_state)
    refuse_unless_allowed(project, judge, version, members, test_state, below_minimum=below_minimum)
    if test_state.claim is not None:
        return None
    sealed = [one.trace_id for one in members.testable(Split.TEST)]
    refuse_values_of_other_versions(
        project, judge, version, lambda: in_blind_order(project, sealed)
    )
    tested = any(
        one.test.fingerprint == version.fingerprint
        for one in known_final_tests(project, members.mode)
    )
    again = " This version has been tested before, and its tests will count together." * tested
    return (
        f"The final test spends the sealed test set of {members.mode} "
        f"({ClassCounts.of(members.testable(Split.TEST))} labels) on this version of {judge}. "
        f"It runs once: another needs 30 new labels.{again}"
    )


def claim_test(
    project: ProjectFolder,
    judge: str,
    version: JudgeVersion,
    *,
    confirmed: bool,
    below_minimum: bool = False,
) -> Claim:
    # Mends the lock file, if a crash fell between storing a test and writing it there.
    write_lock(project)
    notice = spending_notice(project, judge, version, below_minimum=below_minimum)
    if notice and not (confirmed or watcher().confirm(f"{notice} Run it?")):
        again = step("final", judge=judge, yes=True, below_minimum=below_minimum)
        raise Refused("not_confirmed", notice, again.to("go ahead"))
    with project.store.lock():
        # Checked again under the lock: another process may have claimed it while a person read.
        members = assign_splits(project, project.judge(judge).mode)
        test_state = state_of_test_set(project, members.mode, members.test_set)
        refuse_unless_allowed(
            project, judge, version, members, test_state, below_minimum=below_minimum
        )
        if test_state.claim is not None:
            return test_state.claim
        refuse_leaks(project, judge, version, members)
        tested = members.testable(Split.TEST)
        claim = Claim(
            claim_id=uuid.uuid4().hex[:24],
            mode=members.mode,
            test_set=members.test_set,
            judge=judge,
            fingerprint=version.fingerprint,
            trace_ids=tuple(one.trace_id for one in tested),
            labels=tuple(one.label for one in tested if one.label),
            below_minimum_allowed=below_minimum,
            claimed_at=now(),
        )
        project.store.append(CLAIMS, [claim])
        return claim


def judge_test(
    project: ProjectFolder, judge: str, version: JudgeVersion, claim: Claim, options: CallOptions
) -> Run:
    with _only_runner(project, claim.mode):
        members = _refuse_unless_open(project, claim)
        if not find_run(project, claim.claim_id):
            refuse_forgotten_test(members, claim, judge, version)
        return run_judge(
            project,
            judge,
            version,
            lambda: in_blind_order(project, claim.trace_ids),
            options,
            run_id=claim.claim_id,
            purpose=Purpose.FINAL_TEST,
            title="Final test",
        )


def record_final_test(
    project: ProjectFolder, version: JudgeVersion, claim: Claim, run: Run
) -> FinalTest:
    with project.store.lock():
        members = _refuse_unless_open(project, claim)
        verdicts = run_verdicts(project, run.run_id)
        agreement = measure_agreement(
            Judged(
                label, verdicts[one].verdict, members.group_of[one], members.by_id[one].contested
            )
            for one, label in zip(claim.trace_ids, claim.labels, strict=True)
            # A trace forgotten since the claim was never judged, which is no fault of the judge.
            if one in verdicts
        )
        tuning = round_of_version(project, claim.mode, version.fingerprint)
        assert tuning is not None, "a claim is made only for a version with a round"
        contents = {members.by_id[one].content_hash for one in claim.trace_ids}
        test = FinalTest(
            **vars(agreement),
            final_test_id=claim.claim_id,
            judge=run.judge,
            mode=claim.mode,
            test_set=claim.test_set,
            test_hash=digest(claim.mode, sorted(contents)),
            fingerprint=version.fingerprint,
            model=version.name,
            model_version=version.model_version,
            reported_models=run.reported_models,
            outcome=outcome_of(agreement, tuning),
            below_minimum_allowed=claim.below_minimum_allowed,
            warnings=(*warnings_of(agreement, tuning), *version.caveats),
            conflicts_left_out=0,
            finished_at=now(),
        )
        earlier = earlier_tests(project, test)
        outcome = counted_together([*earlier, test]).outcome
        test = test.model_copy(update={"outcome": outcome})
        project.store.append(FINAL_TESTS, [test])
        write_lock(project)
        settle_splits(project, claim.mode)
        return counted_together([*earlier, test])


def abandon_final_test(project: ProjectFolder, judge: str) -> Claim:
    """Release a claim that has shown nothing, leaving the test set sealed and free."""
    mode = project.judge(judge).mode
    with _only_runner(project, mode), project.store.lock():
        members = load_members(project, mode)
        test_state = state_of_test_set(project, mode, members.test_set)
        claim = test_state.claim
        if test_state.spent:
            raise already_spent(project, members, claim)
        if claim is None or claim.fingerprint is None:
            raise Refused("no_claim", f"{mode} has no unfinished final test.", step("status"))
        version = stored_version(project, claim.fingerprint)
        if find_run(project, claim.claim_id) or (
            has_pasted_answers(project.cache_dir, version, in_blind_order(project, claim.trace_ids))
        ):
            raise Refused(
                "test_seen",
                "This final test has verdicts that a person could have seen, so it cannot be "
                "released. Finish it with the judge as it was.",
                step("final", judge=claim.judge),
            )
        drop_waiting(project.cache_dir, version)
        project.store.append(RELEASES, [Release(claim_id=claim.claim_id, released_at=now())])
        return claim


@contextmanager
def _only_runner(project: ProjectFolder, mode: str) -> Iterator[None]:
    """The system frees this lock when its process dies, which tells running from interrupted."""
    try:
        held = project.store.lock(f"final-{mode}").acquire(blocking=False)
    except Timeout:
        raise Refused(
            "test_running",
            f"The final test of {mode} is running in another process. Wait for it to end.",
            step("status"),
        ) from None
    with held:
        yield


def _refuse_unless_open(project: ProjectFolder, claim: Claim) -> Members:
    members = load_members(project, claim.mode)
    test_state = state_of_test_set(project, claim.mode, claim.test_set)
    if test_state.spent:
        raise already_spent(project, members, test_state.claim)
    if test_state.claim != claim:
        raise Refused("test_abandoned", "This final test was abandoned meanwhile.", step("status"))
    return members
