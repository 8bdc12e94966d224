"""What the queues need to know of the labels so far.

Each new label makes the store read the labels' files again, and opening them is most of the time
between an answer and the next trace. So one query serves every failure mode and every question.
"""

from datetime import datetime, time, timedelta
from typing import NamedTuple

from truerate import sql
from truerate.labels.tables import Picked
from truerate.labels.team import overlap_of
from truerate.project_folder import ProjectFolder
from truerate.values import Frozen, now

# Or else a newcomer would begin with a share of every label that was ever given.
DAYS_TO_WAIT_FOR_A_SECOND = 7


class Reading(NamedTuple):
    trace_id: str
    content_hash: str
    picked: Picked
    reviewer: str
    audit_id: str | None


class LabelSummary(Frozen):
    mode: str
    # Withdrawn labels count here, and nowhere else.
    last_label_id: int = 0
    labelled: frozenset[str] = frozenset()
    # Traces of the overlap that one person has lately labelled from a queue, oldest first.
    read_once: tuple[Reading, ...] = ()
    # Content that was labelled as a suspect, or whose verdict was shown before any blind label.
    picked_by_verdict: tuple[str, ...] = ()


def label_summary(project: ProjectFolder, mode: str) -> LabelSummary:
    return next((one for one in _summaries(project) if one.mode == mode), LabelSummary(mode=mode))


def labelled_traces(project: ProjectFolder, mode: str) -> frozenset[str]:
    return label_summary(project, mode).labelled


def last_label_id(project: ProjectFolder) -> int:
    return max((one.last_label_id for one in _summaries(project)), default=0)


def _summaries(project: ProjectFolder) -> list[LabelSummary]:
    since = datetime.combine(now().date(), time()) - timedelta(days=DAYS_TO_WAIT_FOR_A_SECOND)
    query, seed, share = sql.query("label_summary"), str(project.seed), overlap_of(project)
    return project.store.rows(LabelSummary, query, since=since, seed=seed, share=float(share))
