"""How far a failure mode's labelling has got."""

from dataclasses import dataclass

from truerate.labels.members import ClassCounts, Members, load_members
from truerate.labels.readiness import LABELS_TO_TUNE, label_counts
from truerate.labels.reserve import fresh_shortfall
from truerate.labels.splits import with_splits_assigned
from truerate.labels.tables import Split
from truerate.labels.test_sets import state_of_test_set
from truerate.project_folder import ProjectFolder


@dataclass(frozen=True)
class LabelProgress:
    members: Members
    counts: ClassCounts
    # Set once the test is spent, with what the reserve still lacks to be a fresh one.
    reserve: ClassCounts | None = None
    shortfall: str | None = None

    @property
    def missing(self) -> ClassCounts:
        """What tuning still needs."""
        return self.counts.missing(LABELS_TO_TUNE)


def label_progress(project: ProjectFolder, mode: str) -> LabelProgress:
    members = load_members(project, mode)
    test_set = state_of_test_set(project, mode, members.test_set)
    if not test_set.spent:
        return LabelProgress(members, label_counts(members))
    # The newest labels are not settled yet, and must count where they will go.
    members = with_splits_assigned(project, members, test_set)
    reserve = ClassCounts.of(members.testable(Split.RESERVE))
    return LabelProgress(members, label_counts(members), reserve, fresh_shortfall(members))
