"""How far a failure mode's labelling has got, and what waits in its queues."""

from collections import Counter
from dataclasses import dataclass

from truerate.app.studio.sittings import Tab
from truerate.project import Project
from truerate.protocol.claims import standing_of_test
from truerate.protocol.fresh import fresh_shortfall
from truerate.protocol.members import ClassCounts, Members, load_members
from truerate.protocol.queues import queued_traces
from truerate.protocol.readiness import LABELS_TO_TUNE, label_counts
from truerate.protocol.splits import with_splits_assigned
from truerate.store.tables.audits import AUDITS
from truerate.store.tables.labels import Split
from truerate.store.tables.tuning import CAUSES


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


def progress_of(project: Project, mode: str) -> Progress:
    members = load_members(project, mode)
    standing = standing_of_test(project, mode, members.test_set)
    if not standing.spent:
        return Progress(members, label_counts(members))
    # The newest labels are not settled yet, and must count where they will go.
    members = with_splits_assigned(project, members, standing)
    reserve = ClassCounts.of(members.testable(Split.RESERVE))
    return Progress(members, label_counts(members), reserve, fresh_shortfall(members))


def waiting_in_queues(project: Project, members: Members) -> Counter[Tab]:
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
