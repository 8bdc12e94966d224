"""Keeping truerate.lock up to date, so that a checkout knows what the data folder does."""

from truerate.files import write_text
from truerate.project import Project
from truerate.protocol.audit_results import drift_found
from truerate.protocol.lock_format import LOCK_FILE, LockedTest, LockFile, read_lock
from truerate.protocol.lockfile import earlier_tests, known_final_tests
from truerate.protocol.mix import mix_of_test
from truerate.protocol.together import counted_together
from truerate.protocol.used_traces import marks_of_test
from truerate.protocol.validation import changed_test_labels, is_lost
from truerate.store.tables.measurements import FINAL_TESTS


def write_lock(project: Project) -> None:
    # Most calls find nothing new, and need not wait for another writer.
    if _wanted(project) != read_lock(project).final_tests:
        with project.store.lock():
            text = LockFile(final_tests=_wanted(project)).model_dump_json(indent=2)
            write_text(project.root / LOCK_FILE, text + "\n")


def _wanted(project: Project) -> tuple[LockedTest, ...]:
    return tuple(_up_to_date(project, one) for one in known_final_tests(project))


def _up_to_date(project: Project, locked: LockedTest) -> LockedTest:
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
            "used": locked.used or marks_of_test(project, test),
        }
    return locked.model_copy(update=learned)
