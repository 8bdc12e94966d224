"""How many traces wait in the queues that other steps fill."""

from truerate.audits import AUDITS
from truerate.labels import Queue, load_members, queued_traces
from truerate.project_folder import ProjectFolder
from truerate.validation import CAUSES


def waiting_traces(project: ProjectFolder, mode: str, *only: Queue) -> dict[Queue, int]:
    """A queue that nothing can have filled is not asked, since this is read after every label."""
    store, members = project.store, load_members(project, mode).all
    possible = {
        Queue.RECHECK: any(member.recheck for member in members) or store.files(CAUSES),
        Queue.CONFLICTS: any(member.tied or member.relabelled for member in members),
        Queue.AUDIT: store.files(AUDITS),
    }
    return {
        queue: len(queued_traces(project, mode, queue, 10**9)) if filled else 0
        for queue, filled in possible.items()
        if queue in only or not only
    }
