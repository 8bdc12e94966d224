"""What must hold before a version may spend a test set."""

from collections import Counter

from truerate.errors import Refused
from truerate.judges import JudgeVersion, forgotten_versions, why_unreadable
from truerate.labels import (
    TEST_LABELS_A_CLASS,
    Claim,
    ClassCounts,
    Members,
    Split,
    TestSetState,
    fresh_shortfall,
    tests_run_elsewhere,
    way_to_fresh_test,
    way_to_more_labels,
)
from truerate.lock_file import LOCK_FILE
from truerate.project_folder import ProjectFolder
from truerate.steps import step
from truerate.validation.agreement import MINIMUM, above_but_for_doubt, both_above
from truerate.validation.rounds import rescored, round_of_version
from truerate.values import PassFail
from truerate.wording import counted, percent


def refuse_unless_allowed(
    project: ProjectFolder,
    judge: str,
    version: JudgeVersion,
    members: Members,
    test_state: TestSetState,
    *,
    below_minimum: bool = False,
) -> None:
    if test_state.spent:
        raise already_spent(project, members, test_state.claim)
    if test_state.claim is not None:
        _refuse_another_version(project, test_state.claim, version, judge)
        return
    _refuse_used_elsewhere(project, members)
    _refuse_ties(members)
    _refuse_untuned(project, judge, version, members, below_minimum)
    if not version.is_pinned:
        raise Refused(
            "model_not_pinned",
            f"The model {version.name} is a floating alias: its provider can change it after "
            f"the test. Under [judges.{judge}] in truerate.toml, name a dated model, or set "
            f"model_version to what pins it (a digest or a snapshot id). Then tune again.",
            step("tune", judge=judge),
        )
    counts = ClassCounts.of(members.testable(Split.TEST))
    missing = counts.missing(TEST_LABELS_A_CLASS)
    if missing.total:
        why = (
            f"The test split has {counts} labels, and needs {TEST_LABELS_A_CLASS} of each: "
            f"{missing.more}. It is not spent. About two in five new labels go to it."
        )
        raise Refused.advising("test_too_small", way_to_more_labels(project, members.mode, why))


def refuse_forgotten_test(
    members: Members, claim: Claim, judge: str, version: JudgeVersion
) -> None:
    """`forget` can thin out a claimed test. One that a person has pasted cannot be released."""
    frozen = zip(claim.trace_ids, claim.labels, strict=True)
    left = Counter(label for trace_id, label in frozen if not members.by_id[trace_id].forgotten)
    if min(left[label] for label in PassFail) < (
        1 if version.needs_a_person else TEST_LABELS_A_CLASS
    ):
        raise Refused(
            "test_too_small",
            "Too many traces of this unfinished test have been forgotten to finish it. It is not "
            "spent.",
            step("final", judge=judge, abandon=True).to("release it"),
        )


def already_spent(project: ProjectFolder, members: Members, claim: Claim | None) -> Refused:
    by = f"by {claim.judge}" if claim and claim.judge else "in another tool"
    fresh = way_to_fresh_test(project, members)
    return Refused(
        "test_spent",
        f"The test set of {members.mode} was spent {by}, and a test runs only once. {fresh.text}",
        *fresh.steps,
    )


def _refuse_another_version(
    project: ProjectFolder, claim: Claim, version: JudgeVersion, judge: str
) -> None:
    if claim.fingerprint != version.fingerprint:
        lost = claim.fingerprint in forgotten_versions(project)
        way = (
            "Text in that version was forgotten, so it cannot be finished."
            if lost
            else "Restore that version to finish it."
        )
        raise Refused(
            "test_claimed",
            f"An unfinished final test holds this test set, for another version of the judge "
            f"({claim.judge}, {claim.fingerprint}). {way}",
            step("final", judge=judge, abandon=True).to("release the test set"),
        )


def _refuse_used_elsewhere(project: ProjectFolder, members: Members) -> None:
    """The same labels, imported into an empty data folder, would make much the same test again."""
    elsewhere = tests_run_elsewhere(project, members.mode)
    if unmarked := [one.test for one in elsewhere if one.used is None]:
        raise Refused(
            "test_spent",
            f"{LOCK_FILE} records a test by {unmarked[0].judge} that this data folder does not "
            "have, and does not say which traces it spent. If the folder in which it ran is "
            f"lost, and none of these labels was in it, delete that test from {LOCK_FILE}. "
            "Otherwise set TRUERATE_DATA_DIR to that folder.",
            step("status").to("add the traces to the file"),
        )
    if members.used_elsewhere and (shortfall := fresh_shortfall(members, Split.TEST)):
        used = sum(len(members.groups[name]) for name in members.used_elsewhere)
        why = (
            f"{LOCK_FILE} records that {elsewhere[-1].test.judge} was tuned or tested on "
            f"{used:,} of these traces in another data folder, and a test runs only once. The "
            f"test split lacks {shortfall}."
        )
        raise Refused.advising("test_spent", way_to_more_labels(project, members.mode, why))


def _refuse_ties(members: Members) -> None:
    tied = sum(one.conflict or one.relabelled for one in members.testable(Split.TEST))
    if tied:
        raise Refused(
            "ties_in_test",
            f"Reviewers are tied on {counted(tied, 'trace')} of the test. Judges miss most where "
            "people disagree, so the test waits for them. It is not spent.",
            step("label", mode=members.mode, queue="conflicts"),
        )


def _refuse_untuned(
    project: ProjectFolder, judge: str, version: JudgeVersion, members: Members, below_minimum: bool
) -> None:
    mode = members.mode
    tuned = round_of_version(project, mode, version.fingerprint)
    if tuned is None:
        tuning = [one.trace_id for one in members.dealt_to(Split.TUNING)]
        raise Refused(
            "no_round",
            why_unreadable(project, judge, version, tuning)
            or f"This version of {judge} has no complete tuning round.",
            step("tune", judge=judge),
        )
    if below_minimum:
        return
    if both_above(rescored(project, tuned), MINIMUM) != both_above(tuned, MINIMUM):
        raise Refused(
            "no_round",
            f"Labels have changed since round {tuned.number}, enough to carry {judge} across the "
            "80% minimum.",
            step("tune", judge=judge),
        )
    if above_but_for_doubt(tuned, MINIMUM) and not tuned.relabelled:
        raise Refused(
            "below_minimum",
            f"Whether the judge is above the 80% minimum depends on {counted(tuned.ties, 'tie')} "
            "in tuning. Resolve them first.",
            step("label", mode=mode, queue="conflicts"),
            step("tune", judge=judge),
        )
    if not both_above(tuned, MINIMUM):
        doubt = " however the labels in doubt are settled" * bool(tuned.ties or tuned.relabelled)
        raise Refused(
            "below_minimum",
            f"The judge is not good enough yet: in tuning it catches {tuned.caught} of "
            f"{tuned.failures} real failures ({percent(tuned.catches_rate)}) and agrees on "
            f"{tuned.agreed} of {tuned.good} good traces ({percent(tuned.agrees_rate)}), and "
            f"both must be above 80%{doubt}. `--below-minimum` spends the test even so.",
            step("disagreements", judge=judge).to("see what to change"),
        )
