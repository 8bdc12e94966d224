"""Which trace a reviewer should look at next."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from truerate import sql
from truerate.labels.left_over_traces import left_over
from truerate.labels.members import Member, Members, load_members, sealed_content
from truerate.labels.summary import labelled_traces
from truerate.labels.tables import NewLabel, Picked
from truerate.project_folder import ProjectFolder
from truerate.steps import Advice, advise, step
from truerate.values import PassFail, digest


class Queue(StrEnum):
    NEW = "new"
    RECHECK = "recheck"
    CONFLICTS = "conflicts"
    AUDIT = "audit"
    SUSPECTS = "suspects"


@dataclass(frozen=True)
class Queued:
    """A trace to label, and how it was picked. It never carries a verdict."""

    trace_id: str
    picked: Picked
    audit_id: str | None = None

    def labelled(
        self,
        mode: str,
        label: PassFail,
        reviewer: str,
        reason: str | None = None,
        close_call: bool = False,
    ) -> NewLabel:
        return NewLabel(
            mode=mode,
            trace_id=self.trace_id,
            label=label,
            reviewer=reviewer,
            reason=reason or None,
            close_call=close_call,
            picked=self.picked,
            resolves=self.picked in (Picked.RECHECK, Picked.CONFLICT),
            audit_id=self.audit_id,
        )


def unresolved(project: ProjectFolder, members: Members) -> list[Member]:
    """The ties, and any sealed trace that was relabelled with some verdict known."""
    found = [member for member in members.all if member.tied or member.relabelled]
    sealed = sealed_content(project, [members.mode]) if found else set()
    return [one for one in found if one.tied or (one.labelled and one.content_hash in sealed)]


def queued_traces(
    project: ProjectFolder, mode: str, queue: Queue, limit: int, skip: Collection[str] = ()
) -> list[Queued]:
    """The next traces, in a seeded random order that says nothing of labels or splits."""
    if queue == Queue.NEW:
        taken = {*skip, *left_over(project, mode), *labelled_traces(project, mode)}
        return [Queued(one, Picked.RANDOM) for one in _random_front(project, limit, taken)]
    if queue == Queue.AUDIT:
        drawn = project.store.tuples(sql.query("audit_queue"), mode=mode)
        taken = {*skip, *labelled_traces(project, mode)} if drawn else set()
        return [Queued(one, Picked.AUDIT, audit) for one, audit in drawn if one not in taken][
            :limit
        ]
    if queue == Queue.SUSPECTS:
        query, seed = sql.query("suspect_queue"), str(project.seed)
        rows = project.store.tuples(query, mode=mode, seed=seed, skip=list(skip), limit=limit)
        return [Queued(trace_id, Picked.SUSPECT) for (trace_id,) in rows]
    picked = Picked.RECHECK if queue == Queue.RECHECK else Picked.CONFLICT
    members = load_members(project, mode)
    if queue == Queue.CONFLICTS:
        waiting = unresolved(project, members)
    else:
        doubted = {row[0] for row in project.store.tuples(sql.query("doubted_labels"), mode=mode)}
        waiting = [m for m in members.all if m.recheck or m.trace_id in doubted]
    held_out = [m.trace_id for m in waiting if not m.forgotten and m.trace_id not in skip]
    held_out.sort(key=lambda trace_id: digest(project.seed, "queue", trace_id))
    return [Queued(trace_id, picked) for trace_id in held_out[:limit]]


def way_to_more_labels(project: ProjectFolder, mode: str, why: str) -> Advice:
    """Labelling, unless its queue is empty."""
    if queued_traces(project, mode, Queue.NEW, 1):
        return advise(why, step("label", mode=mode))
    return advise(
        f"{why} No trace is waiting for a label, so import more, with labels or to label here.",
        step("import_traces", source="FILE", mode=mode, label="FIELD"),
    )


def forgotten_traces(project: ProjectFolder) -> set[str]:
    query = "SELECT trace_id FROM {stored.traces} WHERE forgotten"
    return {row[0] for row in project.store.tuples(query)}


def _random_front(project: ProjectFolder, limit: int, taken: Collection[str]) -> list[str]:
    # Few different lengths are asked for, so that the store has most often kept the answer.
    reach = 2048
    while True:
        if reach >= limit:
            query = sql.query("random_order")
            rows = project.store.tuples(query, seed=str(project.seed), limit=reach)
            free = [trace_id for (trace_id,) in rows if trace_id not in taken]
            if len(free) >= limit or len(rows) < reach:
                return free[:limit]
        reach *= 4
