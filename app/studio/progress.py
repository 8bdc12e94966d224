"""How far a failure mode's labelling has got, and what waits in its queues."""

from collections import Counter
from dataclasses import dataclass

from truerate.app.studio.sittings import Tab
from truerate.audits import AUDITS
from truerate.labels import (
    LABELS_TO_TUNE,
    ClassCounts,
    Members,
    Split,
    fresh_shortfall,
    label_counts,
    load_members,
    queued_traces,
    state_of_test_set,
    with_splits_assigned,
)
from truerate.project_folder import ProjectFolder
from truerate.validation import CAUSES


@dataclass(frozen=True)
class Progress:
    """One failure mode's labels. `reserve` is set once its test is spent."""

    members: Members
    counts: ClassCounts
    reserve: ClassCounts | None = None
    shortfall: str | None = None

    @property
    def ready(self) -> bool:
        return not self.counts.missing(LABELS_TO_TUNE).total


def progress_of(project: ProjectFolder, mode: str) -> Progress:
    members = load_members(project, mode)
    standing = state_of_test_set(project, mode, members.test_set)
    if not standing.spent:
        return Progress(members, label_counts(members))
    # The newest labels are not settled yet, and must count where they will go.
    members = with_splits_assigned(project, members, standing)
    reserve = ClassCounts.of(members.testable(Split.RESERVE))
    return Progress(members, label_counts(members), reserve, fresh_shortfall(members))


def waiting_in_queues(project: ProjectFolder, members: Members) -> Counter[Tab]:
    """A queue that nothing can have filled is not asked, which keeps the label page quick."""
    store = project.store
    possible = {
        Tab.RECHECK: any(member.recheck for member in members.all) or store.files(CAUSES),
        Tab.CONFLICTS: any(member.tied for member in members.all),
        Tab.AUDIT: store.files(AUDITS),
    }
    return Counter(
        {
            tab: len(queued_traces(project, members.mode, tab.queue, 10**9))
            for tab, filled in possible.items()
            if filled
        }
    )
