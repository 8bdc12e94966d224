"""Keeping truerate.lock up to date, so that a checkout knows what the data folder does."""

from truerate.files import write_text
from truerate.labels import Split, marks_of_test
from truerate.lock_file import LOCK_FILE, LockFile
from truerate.project_folder import ProjectFolder
from truerate.validation.combined_tests import counted_together
from truerate.validation.drift import drift_found
from truerate.validation.known_tests import earlier_tests, known_final_tests
from truerate.validation.lock_format import LockedTest, locked_tests
from truerate.validation.mix import mix_of_test
from truerate.validation.state import changed_test_labels, changed_test_traces, is_lost
from truerate.validation.tables import FINAL_TESTS


def write_lock(project: ProjectFolder) -> None:
    # Most calls find nothing new, and need not wait for another writer.
    if _wanted(project) != locked_tests(project):
        with project.store.lock():
            text = LockFile[LockedTest](final_tests=_wanted(project)).model_dump_json(indent=2)
            write_text(project.root / LOCK_FILE, text + "\n")


def _wanted(project: ProjectFolder) -> tuple[LockedTest, ...]:
    return tuple(_up_to_date(project, one) for one in known_final_tests(project))


def _up_to_date(project: ProjectFolder, locked: LockedTest) -> LockedTest:
    test = locked.test
    if test.mode not in project.settings.modes:
        return locked
    together = counted_together([*earlier_tests(project, test), test])
    learned: dict[str, object] = {
        "drift": drift_found(project, together),
        "lost": is_lost(project, locked),
    }
    if project.store.find(FINAL_TESTS, final_test_id=test.final_test_id):
        learned |= {
            "changed_labels": len(changed_test_labels(project, test) or ()),
            "mix": locked.mix or mix_of_test(project, test),
            "changed_traces": changed_test_traces(project, locked),
            "used": _used(project, locked),
        }
    return locked.model_copy(update=learned)


def _used(project: ProjectFolder, locked: LockedTest) -> dict[Split, str]:
    """A trace that was read again is known by both readings."""
    if locked.used and not project.store.value("SELECT count(*) FROM {stored.rereadings}"):
        return locked.used
    before = locked.used or {}
    return {
        split: " ".join(sorted({*marks.split(), *before.get(split, "").split()}))
        for split, marks in marks_of_test(project, locked.test.mode, locked.test.test_set).items()
    }
