"""Recognising traces that a final test, or the tuning before it, has used in another data folder.

truerate.lock keeps short hashes of them, so that emptying data/ cannot spend a test again.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from truerate.labels.members import Member, Members, load_members
from truerate.labels.tables import Split
from truerate.lock_file import LockEntry, LockFile, read_lock
from truerate.project_folder import ProjectFolder
from truerate.traces import load_traces
from truerate.values import digest

# 40 bits: among 10,000 traces on each side, a false match has a chance of about 1 in 3,000.
_MARK_LENGTH = 10


def marks_of_test(project: ProjectFolder, mode: str, test_set: int) -> dict[Split, str]:
    """For the examples, and for the traces that belong in tuning from now on."""
    members = load_members(project, mode).all
    spent = (m for m in members if m.split == Split.TEST and (m.test_set or 1) <= test_set)
    used = {
        Split.TUNING: [*(m for m in members if m.split == Split.TUNING), *spent],
        Split.EXAMPLES: [m for m in members if m.split == Split.EXAMPLES],
    }
    return {
        split: " ".join(sorted({mark for _, mark in _marks(project, held)}))
        for split, held in used.items()
    }


def tests_run_elsewhere(project: ProjectFolder, mode: str) -> list[LockEntry]:
    locked = [one for one in read_lock(project, LockFile[LockEntry]) if one.test.mode == mode]
    here = (
        {row[0] for row in project.store.tuples("SELECT final_test_id FROM {final_tests}")}
        if locked
        else set()
    )
    return [one for one in locked if one.test.final_test_id not in here]


def with_used_traces(project: ProjectFolder, members: Members) -> Members:
    tests = tests_run_elsewhere(project, members.mode)
    splits = {
        mark: Split(split)
        for one in tests
        for split, marks in (one.used or {}).items()
        for mark in marks.split()
    }
    if not splits:
        return members
    marked = _marks(project, members.all)
    found = {members.group_of[one]: splits[mark] for one, mark in marked if mark in splits}
    return replace(members, used_elsewhere=found)


def _marks(project: ProjectFolder, members: Iterable[Member]) -> Iterator[tuple[str, str]]:
    """One for a trace's content, and one for what was said, which outlasts another mapping."""
    hashes = {member.trace_id: member.content_hash for member in members}
    yield from ((trace_id, digest(one)[:_MARK_LENGTH]) for trace_id, one in hashes.items())
    for trace in load_traces(project, hashes).values():
        said = [one.text for one in trace.messages if one.role in ("user", "assistant")]
        if words := " ".join(said).casefold().split():
            yield trace.id, digest(words)[:_MARK_LENGTH]
