"""Whether a label was given with no verdict known.

Nobody can say who has read a verdict, since SQL shows them all. So once a labelled trace has a
verdict, a further label is blind only if it came through a blind queue.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from truerate import sql
from truerate.labels.tables import SHOWN_VERDICTS, NewLabel, Picked, ShownVerdict
from truerate.project_folder import ProjectFolder
from truerate.values import now


def verdicts_known(
    project: ProjectFolder, mode: str, labels: Sequence[NewLabel], hashes: Mapping[str, str]
) -> set[tuple[str, str]]:
    """The trace and reviewer of each of the mode's new labels that is not blind."""
    store = project.store
    earlier = store.tuples(
        "SELECT trace_id, reviewer, withdrawn, verdict_seen FROM {labels} WHERE mode = $mode "
        "AND trace_id IN (SELECT unnest($ids::VARCHAR[]))",
        mode=mode,
        ids=[new.trace_id for new in labels],
    )
    said = {(trace_id, reviewer) for trace_id, reviewer, withdrawn, _ in earlier if not withdrawn}
    # Undoing a label does not undo what its reviewer saw.
    saw = {(trace_id, reviewer) for trace_id, reviewer, _, seen in earlier if seen}
    labelled, shown = {trace_id for trace_id, _ in said}, shown_content(project, mode)
    first = [new for new in labels if new.trace_id not in labelled]
    further = [new for new in labels if new.trace_id in labelled]
    known = [new for new in first if hashes[new.trace_id] in shown]
    known += [new for new in further if new.picked == Picked.SUSPECT]
    queued = (new for new in labels if new.picked in (Picked.RANDOM, Picked.AUDIT))
    known += [new for new in queued if (new.trace_id, new.reviewer) in saw]
    if further:
        known += _not_from_a_blind_queue(project, mode, further, said)
    return {(new.trace_id, new.reviewer) for new in known}


def _not_from_a_blind_queue(
    project: ProjectFolder, mode: str, labels: Sequence[NewLabel], said: set[tuple[str, str]]
) -> list[NewLabel]:
    rows = project.store.tuples(sql.query("labelled_with_verdict"), mode=mode)
    audited = {trace_id: in_audit for trace_id, in_audit, _ in rows}
    tied = {trace_id for trace_id, _, is_tied in rows if is_tied}
    doubted = {row[0] for row in project.store.tuples(sql.query("doubted_labels"), mode=mode)}
    judged = [new for new in labels if new.trace_id in audited]
    opinions = Counter(
        (new.reviewer, audited[new.trace_id])
        for new in judged
        if (new.trace_id, new.reviewer) not in said
    )
    sizes = Counter(audited.values())

    def is_blind(new: NewLabel) -> bool:
        # A tie between blind labels was not picked by a verdict, however it is then broken. Any
        # other tie was, and so was a label that the judge put in doubt.
        if new.trace_id in tied or new.picked == Picked.CONFLICT:
            return new.trace_id in tied
        if new.picked == Picked.RECHECK:
            return new.trace_id not in doubted
        # A sheet that comes back a second time, edited, has not been through its queue again.
        if new.from_file and (new.trace_id, new.reviewer) in said:
            return False
        # A second reviewer's pass over most of the traces cannot be a choice of the judge's errors.
        kind = audited[new.trace_id]
        whole_pass = new.from_file and 2 * opinions[new.reviewer, kind] > sizes[kind]
        return whole_pass or new.picked in (Picked.RANDOM, Picked.AUDIT)

    return [new for new in judged if not is_blind(new)]


def shown_content(project: ProjectFolder, mode: str) -> set[str]:
    """Content whose verdict a list of flagged traces has shown."""
    query = "SELECT content_hash FROM {stored.sightings} WHERE mode = $mode"
    return {row[0] for row in project.store.tuples(query, mode=mode)}


def record_shown(project: ProjectFolder, mode: str, hashes: Iterable[str]) -> None:
    """Call before showing unlabelled traces' verdicts, so that their first labels are not blind."""
    if unseen := set(hashes) - shown_content(project, mode):
        rows = [ShownVerdict(mode=mode, content_hash=content, seen_at=now()) for content in unseen]
        project.store.append(SHOWN_VERDICTS, rows)
