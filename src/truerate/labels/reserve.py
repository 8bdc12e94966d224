"""Turning the reserve into the next test set."""

from truerate.errors import Refused
from truerate.labels.members import ClassCounts, Members
from truerate.labels.queues import way_to_more_labels
from truerate.labels.splits import record_moves, settle_splits
from truerate.labels.tables import Split
from truerate.labels.test_sets import state_of_test_set
from truerate.project_folder import ProjectFolder
from truerate.steps import Advice, advise, step
from truerate.wording import counted

FRESH_TRACES = 30
TEST_LABELS_A_CLASS = 8


def start_fresh_test(project: ProjectFolder, mode: str) -> Members:
    with project.store.lock():
        members = settle_splits(project, mode)
        if not state_of_test_set(project, mode, members.test_set).spent:
            raise Refused(
                "test_not_spent",
                f"The test set of {mode} is not spent, so it needs no replacing.",
                step("status").to("see the next step"),
            )
        if fresh_shortfall(members):
            reserve = ClassCounts.of(members.testable(Split.RESERVE))
            way = way_to_fresh_test(project, members)
            raise Refused(
                "reserve_too_small",
                f"A fresh test needs {FRESH_TRACES} new labels, with {TEST_LABELS_A_CLASS} of "
                f"each kind, and the reserve has {reserve}. {way.text}",
                *way.steps,
            )
        next_split = {Split.TEST: Split.TUNING, Split.RESERVE: Split.TEST}
        moves = {m.trace_id: next_split[m.split] for m in members.all if m.split in next_split}
        record_moves(project, members, moves, members.test_set + 1)
        return settle_splits(project, mode)


def fresh_shortfall(members: Members, split: Split = Split.RESERVE) -> str | None:
    """What the split lacks to be a further test, in words; None when it is enough."""
    reserve = ClassCounts.of(members.testable(split))
    by_class = reserve.missing(TEST_LABELS_A_CLASS)
    traces = max(FRESH_TRACES - reserve.total, by_class.total)
    if not traces:
        return None
    among = f" (it needs {by_class.more})" if by_class.total and reserve.total else ""
    return f"{counted(traces, 'new trace')}{among}"


def way_to_fresh_test(project: ProjectFolder, members: Members) -> Advice:
    fresh = step("fresh", mode=members.mode)
    if shortfall := fresh_shortfall(members):
        way = way_to_more_labels(project, members.mode, f"Label {shortfall} first.")
        return advise(way.text, *way.steps, fresh)
    return advise("The reserve is large enough for a new test.", fresh)
