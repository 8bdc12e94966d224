"""Whether an audit has shown that a final test no longer describes its judge."""

from truerate.audits import AuditResult, audit_results, fullest
from truerate.project_folder import ProjectFolder
from truerate.samples import Population
from truerate.stats import shift
from truerate.store import store_exists
from truerate.validation.lock_format import Drift, LockedDrift, locked_tests
from truerate.validation.tables import FinalTest
from truerate.wording import AGREES, CATCHES


def drift_between(test: FinalTest, audit: AuditResult) -> tuple[Drift, ...]:
    numbers = ((CATCHES, test.catches, audit.catches), (AGREES, test.agrees, audit.agrees))
    return tuple(
        Drift(name, moved, tested, audited)
        for name, tested, audited in numbers
        if audited and (moved := shift(tested, audited))
    )


def drift_since(project: ProjectFolder, test: FinalTest) -> tuple[Drift, ...]:
    """What the newest audit to contradict the test found. Only a later test clears it."""
    drift = drift_found(project, test)
    return drift.found if drift else ()


def drift_found(project: ProjectFolder, test: FinalTest) -> LockedDrift | None:
    """truerate.lock speaks for an audit that was made in another data folder."""
    results = []
    if store_exists(project.data_dir):
        results = audit_results(project, test.mode, fingerprint=test.fingerprint)
    # The test speaks for all traffic together, so one part's audit cannot contradict it.
    whole = (one for one in results if one.audit.population != Population.PART)
    for result in reversed(fullest(whole)):
        if result.audit.drawn_at > test.finished_at and (drift := drift_between(test, result)):
            return LockedDrift(audit_id=result.audit.audit_id, found=drift)
    here = {result.audit.audit_id for result in results}
    for one in locked_tests(project):
        if one.test.final_test_id == test.final_test_id and one.drift:
            return None if one.drift.audit_id in here else one.drift
    return None
