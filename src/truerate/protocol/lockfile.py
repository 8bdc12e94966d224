"""The final tests that a project knows of, from its store and from truerate.lock."""

from truerate.project import Project
from truerate.protocol.lock_format import LockedTest, read_lock
from truerate.protocol.mix import Mix, mix_of_test
from truerate.protocol.together import still_counts
from truerate.protocol.versions import stored_version
from truerate.store.store import store_exists
from truerate.store.tables.measurements import FINAL_TESTS, FinalTest


def known_final_tests(project: Project, mode: str | None = None) -> list[LockedTest]:
    """Oldest first: the store's, and those that only the lock has."""
    by_id = {one.test.final_test_id: one for one in read_lock(project).final_tests}
    for test in project.store.find(FINAL_TESTS) if store_exists(project.data_dir) else ():
        known = by_id.get(test.final_test_id)
        if known is None:
            known = LockedTest(test=test, parts=stored_version(project, test.fingerprint).parts)
        by_id[test.final_test_id] = known.model_copy(update={"test": test})
    found = (one for one in by_id.values() if mode in (None, one.test.mode))
    return sorted(found, key=lambda one: (one.test.finished_at, one.test.test_set))


def earlier_tests(project: Project, test: FinalTest) -> list[FinalTest]:
    """The same version's tests that count together with this one."""
    return [one.test for one in _earlier(project, test)]


def mixes_behind(project: Project, test: FinalTest) -> list[Mix | None]:
    """One for each test whose counts are in `test`."""
    own = [
        one for one in known_final_tests(project) if one.test.final_test_id == test.final_test_id
    ]
    return [one.mix or mix_of_test(project, one.test) for one in (*_earlier(project, test), *own)]


def _earlier(project: Project, test: FinalTest) -> list[LockedTest]:
    return [
        one
        for one in known_final_tests(project, test.mode)
        if one.test.fingerprint == test.fingerprint
        and one.test.finished_at < test.finished_at
        and still_counts(one.test, test, drifted=one.drift is not None)
    ]
