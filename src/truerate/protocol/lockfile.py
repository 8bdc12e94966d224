"""The final tests that a project knows of, and keeping truerate.lock up to date with them."""

from truerate.files import write_text
from truerate.project import Project
from truerate.protocol.lock_format import LOCK_FILE, LockedTest, LockFile, read_lock
from truerate.protocol.mix import Mix, mix_of_test
from truerate.protocol.versions import stored_version
from truerate.store.store import store_exists
from truerate.store.tables.measurements import FINAL_TESTS, FinalTest


def known_final_tests(project: Project, mode: str) -> list[LockedTest]:
    """The mode's final tests, oldest first: the store's, and those that only the lock has."""
    return [locked for locked in _all_final_tests(project) if locked.test.mode == mode]


def mixes_behind(project: Project, test: FinalTest) -> list[Mix | None]:
    """One for each test whose counts are in `test`."""
    known = known_final_tests(project, test.mode)
    return [one.mix for one in known if one.test.final_test_id == test.final_test_id]


def write_lock(project: Project) -> None:
    path = project.root / LOCK_FILE
    with project.store.lock():
        lock = LockFile(final_tests=tuple(_all_final_tests(project)))
        if lock != read_lock(project):
            write_text(path, lock.model_dump_json(indent=2) + "\n")


def _all_final_tests(project: Project) -> list[LockedTest]:
    locked = read_lock(project).final_tests
    by_id = {one.test.final_test_id: one for one in locked}
    for test in project.store.find(FINAL_TESTS) if store_exists(project.data_dir) else ():
        known = by_id.get(test.final_test_id)
        if known is None or known.test != test or known.mix is None:
            parts = stored_version(project, test.fingerprint).parts
            by_id[test.final_test_id] = LockedTest(
                test=test, parts=parts, mix=(known and known.mix) or mix_of_test(project, test)
            )
    return sorted(by_id.values(), key=lambda one: (one.test.finished_at, one.test.test_set))
