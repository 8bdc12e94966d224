"""The last step of every kind of import: traces first, then the labels on them."""

from collections import defaultdict
from collections.abc import Sequence

from truerate import sql
from truerate.exchange.import_report import ImportOptions, ImportReport
from truerate.exchange.merging import Merge
from truerate.judges import current_version, preview_text
from truerate.labels import UNNAMED_REVIEWER, NewLabel, Picked, not_yet_imported, record_labels
from truerate.project_folder import ProjectFolder
from truerate.projects import record_and_settle
from truerate.settings import DEFAULT_INPUTS
from truerate.store import parquet_files
from truerate.traces import render_trace, staged_traces
from truerate.values import PassFail
from truerate.wording import counted

# One or two shared questions are greetings.
MANY_QUESTIONS = 3
MANY_TRACES = 0.2


def store_import(
    project: ProjectFolder,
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
    notes = [*report.notes, *merge.notes]
    if merge.new and (shared := _shared_questions(project, merge)):
        notes.append(shared)
    if missing:
        some = ", ".join(repr(trace_id) for trace_id in sorted(missing)[:3])
        notes.append(
            f"Left out the labels of ids that no trace has, such as {some}. Import their traces, "
            "then this file again."
        )
    earlier = _imported_before(project) if wanted else {}
    # A file that names nobody and repeats a named reviewer's file is no second opinion.
    wanted = [
        label
        for label in wanted
        if label.reviewer != UNNAMED_REVIEWER
        or UNNAMED_REVIEWER in (said := earlier.get((label.mode, label.trace_id), {}))
        or label.label not in said.values()
    ]
    added: Sequence[NewLabel]
    if options.dry_run:
        added = not_yet_imported(project, wanted)
    else:
        merge.store()
        added = (record_and_settle if settle else record_labels)(project, wanted)
    before = (earlier.get((x.mode, x.trace_id), {}).get(x.reviewer, x.label) for x in added)
    if reversed_labels := sum(old != new.label for old, new in zip(before, added, strict=True)):
        notes.append(
            f"{counted(reversed_labels, 'label')} replaced the opposite one from the same "
            "reviewer's earlier file. A second person's file needs --reviewer NAME."
        )
    return report.model_copy(
        update={
            "traces": merge.new,
            "known_traces": merge.known,
            "updated_traces": merge.changed,
            "new_readings": len(merge.rereadings.rows),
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


def _shared_questions(project: ProjectFolder, merge: Merge) -> str | None:
    """Answers to one question tend to fail together, and an example gives away the others."""
    ((questions, traces),) = project.store.tuples(
        f"WITH staged AS (FROM {parquet_files([merge.staged])}) {sql.query('shared_questions')}"
    )
    total = merge.new + merge.known
    if questions < MANY_QUESTIONS or traces < MANY_TRACES * total:
        return None
    return (
        f"{traces:,} of these {total:,} traces share a question with others ({questions:,} "
        "questions), but not a group. Spread over the splits, they may flatter the judge. To keep "
        "them together, import again with --group FIELD, naming a field that tells questions apart."
    )


def _imported_before(project: ProjectFolder) -> dict[tuple[str, str], dict[str, str]]:
    """Mode and trace -> reviewer -> what their last file said."""
    said: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for mode, trace_id, reviewer, label in project.store.tuples(
        "SELECT mode, trace_id, reviewer, label FROM {stored.labels} WHERE from_file "
        "ORDER BY label_id"
    ):
        said[mode, trace_id][reviewer] = label
    return said


def _with_suspects_marked(project: ProjectFolder, labels: Sequence[NewLabel]) -> list[NewLabel]:
    """A sheet of suspects that lost its `ref` column must still stay out of every test."""
    query = "SELECT mode, trace_id FROM {stored.sheet_rows} WHERE picked = $picked"
    suspects = set(project.store.tuples(query, picked=Picked.SUSPECT.value))
    return [
        label.model_copy(update={"picked": Picked.SUSPECT})
        if label.picked is Picked.IMPORTED and (label.mode, label.trace_id) in suspects
        else label
        for label in labels
    ]


def _preview(project: ProjectFolder, merge: Merge, mode: str | None) -> str | None:
    trace = next(staged_traces(merge.staged), None)
    if trace is None:
        return None
    judges = [name for name, one in project.settings.judges.items() if mode in (None, one.mode)]
    if not judges:
        return render_trace(trace, DEFAULT_INPUTS, project.settings.project.user_word)
    return preview_text(current_version(project, judges[0], examples=()), trace)
