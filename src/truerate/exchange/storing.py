"""The last step of every kind of import: traces first, then the labels on them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from truerate import sql
from truerate.errors import BadInput
from truerate.exchange.import_report import ImportOptions, ImportReport
from truerate.exchange.merging import Merge
from truerate.exchange.withdrawing import labels_to_bring_back, numbered
from truerate.judges import current_version, preview_text
from truerate.labels import UNNAMED_REVIEWER, NewLabel, Picked, not_yet_imported, record_labels
from truerate.project_folder import ProjectFolder
from truerate.projects import record_and_settle
from truerate.settings import DEFAULT_INPUTS
from truerate.store import parquet_files
from truerate.traces import NEEDS_TEXT, render_trace, staged_traces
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
    some = ", ".join(repr(trace_id) for trace_id in sorted(missing)[:3])
    if missing and not (matched or merge.new or merge.known):
        way = "leave out --labels-only" if options.labels_only else "give --input and --output"
        raise BadInput(
            f"Nothing was imported from {merge.source}: no trace text was read, and the project "
            f"has no trace with any of its ids, such as {some}. Import the traces first. If "
            f"this file holds them, {way}. {NEEDS_TEXT}"
        )
    # An old file must not bring back the reasons that `forget` removed.
    gone = set(project.store.tuples("SELECT trace_id FROM {stored.traces} WHERE forgotten"))
    wanted = _with_suspects_marked(project, [x for x in matched if (x.trace_id,) not in gone])
    notes = [*report.notes, *merge.notes]
    if merge.new and (shared := _shared_questions(project, merge)):
        notes.append(shared)
    if missing:
        notes.append(
            f"Left out the labels of ids that no trace has, such as {some}. Import their traces, "
            "then this file again. If this file holds them, give --input and --output."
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
    added = not_yet_imported(project, wanted)
    notes += _about_replaced(merge.source, added, earlier, options)
    if back := labels_to_bring_back(project, added):
        notes.append(
            f"Against the withdrawn file, this changes {counted(len(back), 'label')} on traces "
            "that have a verdict. The two numbers go on counting the earlier label of each."
        )
    import_id = None
    if not options.dry_run:
        merge.store()
        import_id = numbered(project, Path(merge.source).name) if added else None
        record_labels(project, _of_import(back, import_id))
        (record_and_settle if settle else record_labels)(project, _of_import(wanted, import_id))
    return report.model_copy(
        update={
            "traces": merge.new,
            "known_traces": merge.known,
            "updated_traces": merge.changed,
            "new_readings": len(merge.rereadings.rows),
            "labels": len(added),
            "fail_labels": sum(label.label is PassFail.FAIL for label in added),
            "import_id": import_id,
            "known_labels": len(matched) - len(added),
            "labels_with_no_trace": len(labels) - len(matched),
            "modes": tuple(dict.fromkeys(label.mode for label in matched)),
            "notes": tuple(notes),
            "dry_run": options.dry_run,
            "preview": _preview(project, merge, options.mode) if options.dry_run else None,
        }
    )


def _of_import(labels: Sequence[NewLabel], import_id: int | None) -> list[NewLabel]:
    return [label.model_copy(update={"import_id": import_id}) for label in labels]


def _about_replaced(
    source: str,
    added: Sequence[NewLabel],
    earlier: Mapping[tuple[str, str], Mapping[str, str]],
    options: ImportOptions,
) -> list[str]:
    """A reviewer may change their mind. Two files that name nobody may be two people."""
    reversing = [
        new
        for new in added
        if earlier.get((new.mode, new.trace_id), {}).get(new.reviewer, new.label) != new.label
    ]
    unnamed = sum(new.reviewer == UNNAMED_REVIEWER for new in reversing)
    if unnamed and options.reviewer != UNNAMED_REVIEWER:
        raise BadInput(
            f"{source} would reverse {counted(unnamed, 'label')} of an earlier file, and neither "
            "names its reviewer. Say who gave these with --reviewer. To correct the earlier "
            f"file's labels, give the name {UNNAMED_REVIEWER}."
        )
    replaced = f"{counted(len(reversing), 'label')} replaced the opposite one"
    return [f"{replaced} from the same reviewer's earlier file."] if reversing else []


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
        "SELECT mode, trace_id, reviewer, label FROM {labels} WHERE from_file AND NOT withdrawn "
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
    # A prompt that is half written does not stop an import, so it does not stop a dry run.
    with suppress(BadInput):
        for judge in judges[:1]:
            return preview_text(current_version(project, judge, examples=()), trace)
    return render_trace(trace, DEFAULT_INPUTS, project.settings.project.user_word)
