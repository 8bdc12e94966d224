"""Labels that were changed by hand once the verdict could be known, and taking them back."""

from collections import defaultdict
from collections.abc import Iterable

from truerate.labels.recording import withdraw_labels
from truerate.labels.tables import Label
from truerate.project_folder import ProjectFolder

_RELABELS = """
    SELECT * EXCLUDE (withdrawn) FROM {labels} WHERE mode = $mode AND NOT withdrawn
    QUALIFY verdict_seen AND NOT from_file AND label_id > min(label_id) OVER (PARTITION BY trace_id)
    ORDER BY label_id"""


def relabels_of(project: ProjectFolder, mode: str) -> dict[str, list[Label]]:
    """By trace, oldest first. A blind label is never one, so no undo can drop a blind opinion."""
    found = defaultdict(list)
    for label in project.store.rows(Label, _RELABELS, mode=mode):
        found[label.trace_id].append(label)
    return dict(found)


def undo_relabels(project: ProjectFolder, mode: str, trace_ids: Iterable[str]) -> int:
    """The labels stay on record, and those that they replaced count again. Gives their number."""
    with project.store.lock():
        relabels = relabels_of(project, mode)
        given = [label.label_id for one in trace_ids for label in relabels.get(one, ())]
        withdraw_labels(project, given)
    return len(given)
