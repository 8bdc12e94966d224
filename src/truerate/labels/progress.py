"""How far a failure mode's labelling has got, and whether tuning can start."""

from dataclasses import dataclass

from truerate.errors import Refused
from truerate.labels.members import ClassCounts, Members, load_members
from truerate.labels.queues import way_to_more_labels
from truerate.labels.reserve import fresh_shortfall
from truerate.labels.splits import with_splits_assigned
from truerate.labels.tables import Split
from truerate.labels.test_sets import state_of_test_set
from truerate.project_folder import ProjectFolder

LABELS_TO_TUNE = 20
FEW_LABELS = 60
LABELS_TO_AIM_FOR = 50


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


def label_counts(members: Members) -> ClassCounts:
    """The labels that tuning may draw on. The reserve is sealed for the next test."""
    return ClassCounts.of(member for member in members.all if member.split != Split.RESERVE)


def refuse_unless_ready(project: ProjectFolder, members: Members) -> None:
    counts = label_counts(members)
    missing = counts.missing(LABELS_TO_TUNE)
    if missing.total:
        why = (
            f"Tuning needs {LABELS_TO_TUNE} fail and {LABELS_TO_TUNE} pass labels, and "
            f"{members.mode} has {counts}. Import or label {missing.more}."
        )
        raise Refused.advising("not_ready", way_to_more_labels(project, members.mode, why))


def refuse_empty_tuning_class(project: ProjectFolder, members: Members) -> None:
    counts = ClassCounts.of(members.dealt_to(Split.TUNING))
    if not (counts.failures and counts.good):
        why = (
            f"The tuning split has {counts} labels, and needs both kinds. A group stays in one "
            f"split, and these labels fall in only {len(members.groups)} groups. Label traces "
            f"from other groups."
        )
        raise Refused.advising("not_ready", way_to_more_labels(project, members.mode, why))


def few_labels_warning(members: Members) -> str | None:
    counts = label_counts(members)
    if counts.total >= FEW_LABELS:
        return None
    return (
        f"With only {counts.total} labels the ranges will be wide. Aim for {LABELS_TO_AIM_FOR} "
        f"fail and {LABELS_TO_AIM_FOR} pass."
    )
