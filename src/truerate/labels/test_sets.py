"""Whether a mode's test set is sealed, claimed or spent."""

from dataclasses import dataclass

from truerate.labels.tables import CLAIMS, Claim
from truerate.project_folder import ProjectFolder
from truerate.values import digest, now


@dataclass(frozen=True)
class TestSetState:
    """With no claim, the test set is sealed and free."""

    claim: Claim | None
    spent: bool

    @property
    def open_claim(self) -> Claim | None:
        return None if self.spent else self.claim


def state_of_test_set(project: ProjectFolder, mode: str, test_set: int) -> TestSetState:
    claims = project.store.rows(
        Claim,
        "SELECT * FROM {stored.claims} ANTI JOIN {stored.releases} USING (claim_id) "
        "WHERE mode = $mode AND test_set = $test_set ORDER BY claimed_at",
        mode=mode,
        test_set=test_set,
    )
    if not claims:
        return TestSetState(None, spent=False)
    spent = project.store.value(
        "SELECT count(*) FROM {_spent_tests} WHERE mode = $mode AND test_set = $test_set",
        mode=mode,
        test_set=test_set,
    )
    return TestSetState(claims[0], spent=spent > 0)


def mark_spent_elsewhere(project: ProjectFolder, mode: str) -> None:
    """The mode's first test set was used in another tool, so it can be no final test here."""
    with project.store.lock():
        if state_of_test_set(project, mode, 1).claim is None:
            claim = Claim(
                claim_id=digest("spent elsewhere", mode),
                mode=mode,
                test_set=1,
                judge=None,
                fingerprint=None,
                claimed_at=now(),
            )
            project.store.append(CLAIMS, [claim])
