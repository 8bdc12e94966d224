"""Bringing all that is stored from labels up to date with them."""

from collections.abc import Sequence

from truerate.audits import record_readings
from truerate.estimates import newest_slices, update_differences
from truerate.labels import Label, NewLabel, record_labels, settle_splits
from truerate.project_folder import ProjectFolder
from truerate.validation import write_lock


def settle_labels(project: ProjectFolder, mode: str) -> None:
    """Bring all that is stored from the mode's labels up to date with them."""
    with project.store.lock():
        settle_splits(project, mode)
        record_readings(project)
        write_lock(project)


def refresh_views(project: ProjectFolder) -> None:
    """Work out again every rate that a view holds. Large slices and differences take seconds."""
    record_readings(project)
    newest_slices(project)
    update_differences(project)


def record_and_settle(
    project: ProjectFolder, labels: Sequence[NewLabel], *, refresh: bool = True
) -> list[Label]:
    with project.store.lock():
        stored = record_labels(project, labels)
        for mode in {new.mode for new in labels}:
            settle_labels(project, mode)
    if refresh:
        refresh_views(project)
    return stored
