"""The share of traces that a second reviewer reads too, to measure how far reviewers agree."""

from truerate.labels.blindness import shown_content
from truerate.labels.queues import Queue, Queued, forgotten_traces
from truerate.labels.summary import label_summary
from truerate.labels.tables import Picked
from truerate.project_folder import ProjectFolder

_PICKED = {Queue.NEW: Picked.RANDOM, Queue.AUDIT: Picked.AUDIT}


def second_readings(
    project: ProjectFolder, mode: str, queue: Queue, reviewer: str, *, invited: bool
) -> list[Queued]:
    """Traces of the share that one other person has labelled."""
    if queue not in _PICKED or not (waiting := label_summary(project, mode).read_once):
        return []
    # A second label could change what a test has measured.
    in_tests = "SELECT unnest(trace_ids) FROM {stored.claims} WHERE mode = $mode"
    closed = {row[0] for row in project.store.tuples(in_tests, mode=mode)}
    closed |= forgotten_traces(project)
    shown = set() if invited else shown_content(project, mode)
    return [
        Queued(trace_id, _PICKED[queue], audit_id)
        for trace_id, content, picked, first, audit_id in waiting
        if picked == _PICKED[queue] and first != reviewer
        if trace_id not in closed and content not in shown
    ]
