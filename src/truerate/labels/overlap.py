"""The share of traces that a second reviewer reads too, to measure how far reviewers agree."""

from datetime import datetime, time, timedelta

from truerate import sql
from truerate.labels.blindness import shown_content
from truerate.labels.queues import Queue, Queued, forgotten_traces
from truerate.labels.tables import Picked
from truerate.labels.team import load_team
from truerate.project_folder import ProjectFolder
from truerate.values import digest, now

USUAL_OVERLAP = 0.1
# Or else a newcomer would begin with a share of every label that was ever given.
DAYS_TO_WAIT = 7
_PICKED = {Queue.NEW: Picked.RANDOM, Queue.AUDIT: Picked.AUDIT}


def overlap_of(project: ProjectFolder) -> float:
    if (share := project.settings.project.overlap) is not None:
        return share
    return USUAL_OVERLAP if load_team(project).invitations else 0


def second_readings(
    project: ProjectFolder, mode: str, queue: Queue, reviewer: str, *, invited: bool
) -> list[Queued]:
    """Traces of the share that one other person has labelled. The id alone decides the share."""
    if queue not in _PICKED or not (share := overlap_of(project)):
        return []
    since = datetime.combine(now().date(), time()) - timedelta(days=DAYS_TO_WAIT)
    rows = project.store.tuples(sql.query("read_once"), mode=mode, since=since)
    # A second label could change what a test has measured.
    in_tests = "SELECT unnest(trace_ids) FROM {stored.claims} WHERE mode = $mode"
    closed = {row[0] for row in project.store.tuples(in_tests, mode=mode)}
    closed |= forgotten_traces(project)
    shown = set() if invited else shown_content(project, mode)
    return [
        Queued(trace_id, _PICKED[queue], audit_id)
        for trace_id, content, picked, first, audit_id in rows
        if picked == _PICKED[queue] and first != reviewer
        if trace_id not in closed and content not in shown
        if int(digest(project.seed, "overlap", trace_id)[:8], 16) < share * 16**8
    ]
