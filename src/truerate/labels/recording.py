"""Recording what people say of traces. Labels are only ever added."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from truerate.errors import BadInput
from truerate.labels.blindness import verdicts_known
from truerate.labels.left_over_traces import left_over
from truerate.labels.members import definition_hash
from truerate.labels.queues import Queued, forgotten_traces
from truerate.labels.summary import last_label_id
from truerate.labels.tables import LABELS, WITHDRAWALS, Label, NewLabel, Picked, Withdrawal
from truerate.project_folder import ProjectFolder
from truerate.traces import Redactor, content_hashes, no_such_trace
from truerate.values import PassFail, now
from truerate.watching import watcher
from truerate.wording import counted


def record_labels(
    project: ProjectFolder, labels: Sequence[NewLabel], *, invited: bool = False
) -> list[Label]:
    """Store the labels, all or none, and return those that were new.

    They wait, sealed, until `settle_labels` or the next step that needs the splits. An `invited`
    reviewer reaches no verdict, so their labels are blind whatever others have been shown.
    """
    if not labels:
        return []
    store, redactor = project.store, Redactor(project.settings.project.redact)
    definitions = {mode: definition_hash(project, mode) for mode in {new.mode for new in labels}}
    with store.lock():
        hashes = content_hashes(project, {new.trace_id for new in labels})
        if unknown := [new.trace_id for new in labels if new.trace_id not in hashes]:
            raise no_such_trace(unknown[0])
        # A file may well hold old labels of traces that were forgotten since.
        typed = {new.trace_id for new in labels if not new.from_file}
        if gone := typed and typed & forgotten_traces(project):
            raise BadInput(f"The trace {min(gone)!r} was forgotten, so it takes no label.")
        fresh = not_yet_imported(project, labels)
        known = {
            mode: set()
            if invited
            else verdicts_known(project, mode, [new for new in fresh if new.mode == mode], hashes)
            for mode in definitions
        }
        last_id = last_label_id(project)
        stored = [
            Label(
                **vars(new)
                | {
                    "verdict_seen": new.verdict_seen
                    or (new.trace_id, new.reviewer) in known[new.mode],
                    "reason": _redacted(redactor, new),
                    "labelled_at": new.labelled_at or now(),
                },
                label_id=label_id,
                content_hash=hashes[new.trace_id],
                definition_hash=definitions[new.mode],
            )
            for label_id, new in enumerate(_as_really_picked(project, fresh), start=last_id + 1)
        ]
        store.append(LABELS, stored)
    return stored


def good_overall(
    project: ProjectFolder,
    queued: Queued,
    reviewer: str,
    asked: Collection[str],
    reason: str | None,
    close_call: bool,
) -> list[NewLabel]:
    """A pass for the modes that were asked about, and for each other that has no label yet.

    It overrules nothing that the reviewer was not shown. A mode added later was not looked for.
    """
    query = "SELECT mode FROM {labels} WHERE trace_id = $trace_id AND NOT withdrawn"
    labelled = {row[0] for row in project.store.tuples(query, trace_id=queued.trace_id)}
    unasked = {"resolves": False, "audit_id": None}
    return [
        queued.labelled(mode, PassFail.PASS, reviewer, reason, close_call).model_copy(
            update={"implied": True} | ({} if mode in asked else unasked)
        )
        for mode in project.settings.modes
        if mode in asked or mode not in labelled
    ]


def withdraw_labels(project: ProjectFolder, label_ids: Iterable[int]) -> None:
    """Undo: the labels stay on record, and whatever they replaced counts again."""
    rows = [Withdrawal(label_id=label_id, withdrawn_at=now()) for label_id in label_ids]
    project.store.append(WITHDRAWALS, rows)


def labels_that_count(project: ProjectFolder, mode: str, trace_id: str) -> list[Label]:
    """Each reviewer's last word on a trace."""
    return project.store.rows(
        Label,
        "SELECT * EXCLUDE (withdrawn, in_force, blind, opinion) FROM {_kept_labels} "
        "WHERE mode = $mode AND trace_id = $trace_id AND in_force ORDER BY label_id",
        mode=mode,
        trace_id=trace_id,
    )


def _as_really_picked(project: ProjectFolder, labels: Sequence[NewLabel]) -> list[NewLabel]:
    """However its label arrives, a verdict chose an audit's trace, and one that was left over."""
    audited = {row[0] for row in project.store.tuples("SELECT trace_id FROM {stored.audit_draws}")}
    modes = {new.mode for new in labels if new.trace_id not in audited}
    left = defaultdict(set, {mode: left_over(project, mode) - audited for mode in modes})
    if imported := sum(new.from_file and new.trace_id in left[new.mode] for new in labels):
        watcher().note(
            f"Kept out of every test: {counted(imported, 'label')} on traces that the judge's "
            "verdicts picked, or that were left when flagged ones were picked out or shown."
        )

    def picked(new: NewLabel) -> Picked:
        if new.picked in (Picked.RECHECK, Picked.CONFLICT, Picked.SUSPECT):
            return new.picked
        if new.trace_id in audited:
            return Picked.AUDIT
        return Picked.SUSPECT if new.trace_id in left[new.mode] else new.picked

    return [new.model_copy(update={"picked": picked(new)}) for new in labels]


def _redacted(redactor: Redactor, new: NewLabel) -> str | None:
    """A typed reason can reach a prompt as an example's. The reader has done those from files."""
    return redactor.text(new.reason) if new.reason and not new.from_file else new.reason


def not_yet_imported(project: ProjectFolder, labels: Sequence[NewLabel]) -> list[NewLabel]:
    """Drop labels that repeat what the same reviewer's last file said.

    Comparing with files alone keeps an old file from undoing a correction made since.
    """
    if not any(new.from_file for new in labels):
        return list(labels)
    imported = {
        row[:3]: row[3:]
        for row in project.store.tuples(
            "SELECT mode, trace_id, reviewer, label, reason, close_call, audit_id "
            "FROM {labels} WHERE from_file AND NOT withdrawn ORDER BY label_id"
        )
    }
    # Within one file, too, a reviewer's last word on a trace is the one that counts.
    last_words = {(new.mode, new.trace_id, new.reviewer): new for new in labels}
    return [
        new
        for key, new in last_words.items()
        if not (new.from_file and key in imported and _repeats(new, *imported[key]))
    ]


def _repeats(
    new: NewLabel, label: str, reason: str | None, close_call: bool, audit_id: str | None
) -> bool:
    return (
        new.label == label
        and new.reason in (None, reason)
        and new.close_call in (False, close_call)
        and new.audit_id in (None, audit_id)
    )
