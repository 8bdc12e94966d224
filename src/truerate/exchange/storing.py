"""The last step of every kind of import: traces first, then the labels on them."""

from collections.abc import Sequence

from truerate.exchange.merging import Merge
from truerate.exchange.report import ImportOptions, ImportReport
from truerate.judging.prompt import request_text
from truerate.project import Project
from truerate.protocol.labels import _not_yet_imported, record_labels
from truerate.protocol.versions import current_version
from truerate.settings.judge import DEFAULT_INPUTS
from truerate.store.tables.labels import NewLabel, Picked
from truerate.traces.reading import staged_traces
from truerate.traces.render import render_trace
from truerate.values import PassFail


def store_import(
    project: Project,
    merge: Merge,
    labels: Sequence[NewLabel],
    report: ImportReport,
    options: ImportOptions,
    *,
    settle: bool = True,
) -> ImportReport:
    """Call with the store's lock held. A dry run counts the same things and stores none."""
    missing = merge.missing({label.trace_id for label in labels})
    owners = merge.owners(missing)
    missing -= owners.keys()
    matched = [
        label.model_copy(update={"trace_id": owners[label.trace_id]})
        if label.trace_id in owners
        else label
        for label in labels
        if label.trace_id not in missing
    ]
    # An old file must not bring back the reasons that `forget` removed.
    gone = set(project.store.tuples("SELECT trace_id FROM {stored.traces} WHERE forgotten"))
    wanted = _with_suspects_marked(project, [x for x in matched if (x.trace_id,) not in gone])
    notes = list(report.notes)
    if missing:
        some = ", ".join(repr(trace_id) for trace_id in sorted(missing)[:3])
        notes.append(
            f"Left out the labels of ids that no trace has, such as {some}. Import their traces, "
            "then this file again."
        )
    added: Sequence[NewLabel]
    if options.dry_run:
        added = _not_yet_imported(project, wanted)
    else:
        merge.store()
        added = record_labels(project, wanted, settle=settle)
    return report.model_copy(
        update={
            "traces": merge.new,
            "known_traces": merge.known,
            "updated_traces": merge.changed,
            "labels": len(added),
            "fail_labels": sum(label.label is PassFail.FAIL for label in added),
            "known_labels": len(matched) - len(added),
            "labels_with_no_trace": len(labels) - len(matched),
            "modes": tuple(dict.fromkeys(label.mode for label in matched)),
            "notes": tuple(notes),
            "dry_run": options.dry_run,
            "preview": _preview(project, merge, options.mode) if options.dry_run else None,
        }
    )


def _with_suspects_marked(project: Project, labels: Sequence[NewLabel]) -> list[NewLabel]:
    """A sheet of suspects that lost its `ref` column must still stay out of every test."""
    query = "SELECT mode, trace_id FROM {stored.sheet_rows} WHERE picked = $picked"
    suspects = set(project.store.tuples(query, picked=Picked.SUSPECT.value))
    return [
        label.model_copy(update={"picked": Picked.SUSPECT})
        if label.picked is Picked.IMPORTED and (label.mode, label.trace_id) in suspects
        else label
        for label in labels
    ]


def _preview(project: Project, merge: Merge, mode: str | None) -> str | None:
    trace = next(staged_traces(merge.staged), None)
    if trace is None:
        return None
    judges = [name for name, one in project.settings.judges.items() if mode in (None, one.mode)]
    if not judges:
        return render_trace(trace, DEFAULT_INPUTS, project.settings.project.user_word)
    version = current_version(project, judges[0], examples=())
    if set(version.slots.values()) == {"trace"}:
        return render_trace(trace, version.inputs, version.user_word)
    return request_text(version, [trace])  # Its parts are spread through the user's own prompt.
