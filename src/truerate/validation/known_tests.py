"""The final tests that a project knows of, from its store and from truerate.lock."""

from truerate.judges import stored_version
from truerate.project_folder import ProjectFolder
from truerate.stats import Mix
from truerate.store import store_exists
from truerate.validation.combined_tests import still_counts
from truerate.validation.lock_format import LockedTest, locked_tests
from truerate.validation.mix import mix_of_test
from truerate.validation.tables import FINAL_TESTS, FinalTest


def known_final_tests(project: ProjectFolder, mode: str | None = None) -> list[LockedTest]:
    """Oldest first: the store's, and those that only the lock has."""
    by_id = {one.test.final_test_id: one for one in locked_tests(project)}
    for test in project.store.find(FINAL_TESTS) if store_exists(project.data_dir) else ():
        known = by_id.get(test.final_test_id)
        if known is None:
            known = LockedTest(test=test, parts=stored_version(project, test.fingerprint).parts)
        by_id[test.final_test_id] = known.model_copy(update={"test": test})
    found = (one for one in by_id.values() if mode in (None, one.test.mode))
    return sorted(found, key=lambda one: (one.test.finished_at, one.test.test_set))


def earlier_tests(project: ProjectFolder, test: FinalTest) -> list[FinalTest]:
    """The same version's tests that count together with this one."""
    return [one.test for one in _earlier(project, test)]


def mixes_behind(project: ProjectFolder, test: FinalTest) -> list[Mix | None]:
    """One for each test whose counts are in `test`."""
    own = [
        one for one in known_final_tests(project) if one.test.final_test_id == test.final_test_id
    ]
    return [one.mix or mix_of_test(project, one.test) for one in (*_earlier(project, test), *own)]


def _earlier(project: ProjectFolder, test: FinalTest) -> list[LockedTest]:
    return [
        one
        for one in known_final_tests(project, test.mode)
        if one.test.fingerprint == test.fingerprint
        and one.test.finished_at < test.finished_at
        and still_counts(one.test, test, drifted=one.drift is not None or one.changed_traces > 0)
    ]
