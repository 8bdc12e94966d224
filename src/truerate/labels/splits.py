"""Dividing a mode's labelled traces into examples, tuning and test."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from truerate.files import read_text
from truerate.labels.members import Member, Members, load_members
from truerate.labels.tables import ASSIGNMENTS, Assignment, Split
from truerate.labels.test_sets import TestSetState, state_of_test_set
from truerate.labels.used_traces import with_used_traces
from truerate.project_folder import ProjectFolder
from truerate.values import PassFail, digest, now

# In percent, so that ties are exact. The first listed wins one.
SHARES = {Split.TUNING: 45, Split.TEST: 40, Split.EXAMPLES: 15}
_EXAMPLES_SLOT = re.compile(r"\{ *examples *\}")


def assign_splits(project: ProjectFolder, mode: str) -> Members:
    """Give every waiting group a split."""
    return _store(project, mode, deal=True)


def settle_splits(project: ProjectFolder, mode: str) -> Members:
    """Place the waiting labels whose split is already decided, and deal out no others."""
    return _store(project, mode, deal=False)


def with_splits_assigned(
    project: ProjectFolder, members: Members, test_state: TestSetState
) -> Members:
    """The members as `assign_splits` would leave them, with nothing stored."""
    members = with_used_traces(project, members)
    moves, _ = _plan_lending(project, members, test_state, deal=True)
    return _moved(members, moves, members.test_set)


def adopt_splits(project: ProjectFolder, mode: str, splits: Mapping[str, Split]) -> None:
    """Keep the splits that another tool made. A trace that has one here stays where it is."""
    with project.store.lock():
        members = load_members(project, mode)
        placed = {member.trace_id for member in members.all if member.split}
        new = {trace_id: split for trace_id, split in splits.items() if trace_id not in placed}
        record_moves(project, members, new, members.test_set)


def record_moves(
    project: ProjectFolder,
    members: Members,
    moves: Mapping[str, Split],
    test_set: int,
    lent: Collection[str] = (),
) -> Members:
    if moves:
        at = now()
        rows = [
            Assignment(
                mode=members.mode,
                trace_id=trace_id,
                split=split,
                test_set=test_set,
                assigned_at=at,
                lent=trace_id in lent,
            )
            for trace_id, split in moves.items()
        ]
        project.store.append(ASSIGNMENTS, rows)
    return _moved(members, moves, test_set)


def _store(project: ProjectFolder, mode: str, *, deal: bool) -> Members:
    with project.store.lock():
        members = with_used_traces(project, load_members(project, mode))
        if not (deal or members.dealt_to(None)):
            return members
        test_state = state_of_test_set(project, mode, members.test_set)
        moves, lent = _plan_lending(project, members, test_state, deal=deal)
        return record_moves(project, members, moves, members.test_set, lent)


def _plan_lending(
    project: ProjectFolder, members: Members, test_state: TestSetState, *, deal: bool
) -> tuple[dict[str, Split], set[str]]:
    """The moves, and those of them that are lent to tuning because no judge shows examples.

    Lent groups count as examples in the dealing, so the test is the same whatever the judges are.
    """
    lent = _lent(project, members)
    returned = dict.fromkeys(lent, Split.EXAMPLES)
    moves = _plan(_moved(members, returned, members.test_set), test_state, project.seed, deal=deal)
    if deal and _shows_examples(project, members.mode):
        return returned | moves, set()
    # A prompt may quote a trace that has been an example, so its group is never lent.
    kept = {members.group_of[one.trace_id] for one in members.all if one.split == Split.EXAMPLES}
    kept |= members.used_elsewhere.keys()
    lending = {
        trace_id
        for trace_id, split in moves.items()
        if split == Split.EXAMPLES and members.group_of[trace_id] not in kept
    }
    return moves | dict.fromkeys(lending, Split.TUNING), lending


def _lent(project: ProjectFolder, members: Members) -> set[str]:
    """Without those that a later duplicate or group has tied to a trace of another split."""
    query = "SELECT trace_id FROM {stored.assignments} WHERE mode = $mode AND lent"
    ever = {row[0] for row in project.store.tuples(query, mode=members.mode)}
    lent = {one.trace_id for one in members.all if one.split == Split.TUNING} & ever
    others = (one for one in members.all if one.split and one.trace_id not in lent)
    tied = {members.group_of[one.trace_id] for one in others}
    return {trace_id for trace_id in lent if members.group_of[trace_id] not in tied}


def _shows_examples(project: ProjectFolder, mode: str) -> bool:
    """Whether a judge of the mode does, or may once it or its prompt is there."""
    judges = [judge for judge in project.settings.judges.values() if judge.mode == mode]
    prompts = (project.root / judge.prompt for judge in judges if judge.prompt)
    return not judges or any(
        not path.is_file() or _EXAMPLES_SLOT.search(read_text(path)) for path in prompts
    )


def _moved(members: Members, moves: Mapping[str, Split], test_set: int) -> Members:
    moved = (
        member.model_copy(update={"split": moves[member.trace_id], "test_set": test_set})
        if member.trace_id in moves
        else member
        for member in members.all
    )
    return replace(members, all=tuple(moved)) if moves else members


def _plan(members: Members, test_state: TestSetState, seed: int, *, deal: bool) -> dict[str, Split]:
    # Ties are a class of their own, so that each split gets its share of them.
    held = Counter((m.split, m.label) for m in members.all if _weighs(m) and m.split in SHARES)
    moves: dict[str, Split] = {}
    waiting_groups = {members.group_of[member.trace_id] for member in members.dealt_to(None)}
    # Groups that are already placed come first, so the dealing makes up for what they add.
    order = sorted(
        waiting_groups,
        key=lambda name: (
            name not in members.used_elsewhere and not any(m.split for m in members.groups[name]),
            digest(seed, name),
        ),
    )
    for name in order:
        group = members.groups[name]
        waiting = [member for member in group if member.labelled and member.split is None]
        placed = {member.split for member in group if member.split}
        if len(placed) > 1:
            # It ties two splits together, and would leak in either.
            continue
        if placed:
            split = placed.pop()
        elif name in members.used_elsewhere:
            split = members.used_elsewhere[name]
        elif not any(m.blind for m in waiting) or any(m.for_tuning for m in waiting):
            split = Split.TUNING
        elif test_state.spent:
            split = Split.RESERVE
        elif deal and test_state.claim is None:
            split = _furthest_below(held, waiting)
        else:
            continue
        sealed = split in (Split.TEST, Split.RESERVE)
        for member in waiting:
            if member.blind or not sealed:
                moves[member.trace_id] = split
                held[split, member.label] += _weighs(member)
    return moves


def _weighs(member: Member) -> bool:
    return member.labelled and member.blind


def _furthest_below(held: Counter[tuple[Split, PassFail | None]], group: Sequence[Member]) -> Split:
    adding = Counter(member.label for member in group if _weighs(member))
    totals = {label: sum(held[s, label] for s in SHARES) + count for label, count in adding.items()}

    def shortfall(split: Split) -> float:
        # Each class is measured against its own total, so that the rare one is not outvoted.
        return sum(
            count * (SHARES[split] * totals[label] - 100 * held[split, label]) / totals[label] ** 2
            for label, count in adding.items()
        )

    return max(SHARES, key=shortfall)
