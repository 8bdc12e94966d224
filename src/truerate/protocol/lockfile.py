"""truerate.lock: each final test's fingerprint, counts and outcome, for git. No trace text."""

from pathlib import Path

from pydantic import ValidationError

from truerate.errors import BadInput
from truerate.files import read_text, write_text
from truerate.project import Project
from truerate.protocol.versions import stored_version
from truerate.store.store import store_exists
from truerate.store.tables.measurements import FINAL_TESTS, FinalTest
from truerate.values import Frozen

LOCK_FILE = "truerate.lock"
LOCK_FORMAT = 1


class LockedTest(Frozen):
    test: FinalTest
    # The version's `parts`, so that a change can be named without the store.
    parts: dict[str, str]


class LockFile(Frozen):
    format: int = LOCK_FORMAT
    final_tests: tuple[LockedTest, ...] = ()


def known_final_tests(project: Project, mode: str) -> list[LockedTest]:
    """The mode's final tests, oldest first: the store's, and those that only the lock has."""
    return [locked for locked in _all_final_tests(project) if locked.test.mode == mode]


def write_lock(project: Project) -> None:
    path = project.root / LOCK_FILE
    with project.store.lock():
        lock = LockFile(final_tests=tuple(_all_final_tests(project)))
        if lock != _read_lock(path):
            write_text(path, lock.model_dump_json(indent=2) + "\n")


def _all_final_tests(project: Project) -> list[LockedTest]:
    locked = _read_lock(project.root / LOCK_FILE).final_tests
    by_id = {one.test.final_test_id: one for one in locked}
    for test in project.store.find(FINAL_TESTS) if store_exists(project.data_dir) else ():
        known = by_id.get(test.final_test_id)
        if known is None or known.test != test:
            parts = stored_version(project, test.fingerprint).parts
            by_id[test.final_test_id] = LockedTest(test=test, parts=parts)
    return sorted(by_id.values(), key=lambda one: (one.test.finished_at, one.test.test_set))


def _read_lock(path: Path) -> LockFile:
    if not path.exists():
        return LockFile()
    try:
        lock = LockFile.model_validate_json(read_text(path))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise BadInput(
            f"{path}: {where + ': ' if where else ''}{problem['msg']}. Restore the file from git "
            "or, if a newer truerate wrote it, upgrade."
        ) from None
    if lock.format > LOCK_FORMAT:
        raise BadInput(f"{path} was written by a newer truerate. Upgrade truerate to read it.")
    return lock
