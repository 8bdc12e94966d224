"""The share of traces that a second reviewer reads too, to measure how far reviewers agree."""

from datetime import datetime, time, timedelta

from truerate import sql
from truerate.labels.queues import Queue, Queued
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
    rows = project.store.tuples(
        sql.query("read_once"), mode=mode, picked=_PICKED[queue], since=since
    )
    return [
        Queued(trace_id, _PICKED[queue], audit_id)
        for trace_id, first, audit_id, verdict_shown in rows
        if first != reviewer and (invited or not verdict_shown)
        if int(digest(project.seed, "overlap", trace_id)[:8], 16) < share * 16**8
    ]
