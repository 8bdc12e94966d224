"""Taking back the labels of an import, without gaining anything from having seen verdicts.

Splits, seals, rounds and spent tests stay as they are. A finished test whose labels are gone is out
of date, by the rule for any changed label.
"""

from collections.abc import Sequence

from truerate import sql
from truerate.errors import BadInput
from truerate.exchange.import_report import PastImport, Withdrawn
from truerate.labels import (
    IMPORTS,
    LabelImport,
    NewLabel,
    Split,
    load_members,
    withdraw_labels,
)
from truerate.project_folder import ProjectFolder
from truerate.projects import refresh_views, settle_labels
from truerate.values import now
from truerate.wording import counted


def past_imports(project: ProjectFolder) -> list[PastImport]:
    """Those that stored a label, the latest first."""
    return project.store.rows(PastImport, sql.query("past_imports"))


def numbered(project: ProjectFolder, source: str) -> int:
    """Call with the lock held, before the labels are stored. One with none is never listed."""
    number: int = project.store.value(
        "SELECT coalesce(max(import_id), 0) + 1 FROM {stored.imports}"
    )
    project.store.append(IMPORTS, [LabelImport(import_id=number, source=source, imported_at=now())])
    return number


def withdraw_import(project: ProjectFolder, import_id: int, *, dry_run: bool = False) -> Withdrawn:
    store = project.store
    with store.lock():
        past = _import_numbered(project, import_id)
        rows = store.tuples(
            "SELECT label_id, mode, trace_id FROM {_imported_labels} "
            "WHERE import_id = $import_id AND NOT withdrawn AND NOT audited",
            import_id=import_id,
        )
        traces = {(mode, trace_id) for _, mode, trace_id in rows}
        modes = [mode for mode in past.modes if mode in project.settings.modes]
        tested = store.tuples(
            "SELECT test.judge, test.mode, unnest(trace_ids) FROM {final_tests} AS test "
            "JOIN {stored.claims} ON claim_id = final_test_id"
        )
        shown = {
            mode
            for mode in modes
            for one in load_members(project, mode).within(Split.EXAMPLES)
            if (mode, one.trace_id) in traces
        }
        tuned = store.tuples("SELECT DISTINCT judge, mode FROM {rounds} ORDER BY judge")
        if not dry_run:
            withdraw_labels(project, [label_id for label_id, _, _ in rows])
            for mode in modes:
                settle_labels(project, mode)
            refresh_views(project)
    prompted = {name for name, judge in project.settings.judges.items() if judge.prompt}
    return Withdrawn(
        of=past,
        labels=len(rows),
        tested_judges=tuple(sorted({row[0] for row in tested if row[1:] in traces})),
        with_examples=tuple(name for name, mode in tuned if mode in shown and name in prompted),
        dry_run=dry_run,
    )


def labels_to_bring_back(project: ProjectFolder, labels: Sequence[NewLabel]) -> list[NewLabel]:
    """Withdrawn labels on judged traces, where a new file changes only some of them.

    Otherwise someone could withdraw a file, correct it wherever the judge disagreed, and import it
    as blind. With the earlier label back, the new one is a relabel like any other. A file that
    reverses every label was read the wrong way round, and chose nothing by a verdict.
    """
    rows = project.store.tuples(sql.query("withdrawn_with_verdict"))
    earlier = {(mode, trace_id, reviewer): label for mode, trace_id, reviewer, label in rows}
    by_trace = {key[:2]: label for key, label in earlier.items()}
    back = []
    for mode, reviewer in {(new.mode, new.reviewer) for new in labels} if earlier else ():
        pairs = [
            (new, earlier.get((mode, new.trace_id, reviewer), by_trace[mode, new.trace_id]))
            for new in labels
            if (new.mode, new.reviewer) == (mode, reviewer) and (mode, new.trace_id) in by_trace
        ]
        changed = [(new, old) for new, old in pairs if new.label != old]
        if len(changed) < max(len(pairs), sum(key[0] == mode for key in by_trace) / 2):
            back += [
                NewLabel.model_validate(vars(new) | {"label": old, "reason": None})
                for new, old in changed
            ]
    return back


def _import_numbered(project: ProjectFolder, import_id: int) -> PastImport:
    known = {one.import_id: one for one in past_imports(project)}
    if import_id not in known:
        each = (
            f"{one.import_id}: {one.source or 'earlier files'}, {counted(one.labels, 'label')}"
            for one in known.values()
        )
        there_are = f"The imports are {'; '.join(each)}." if known else "No import stored a label."
        raise BadInput(f"There is no import number {import_id}. {there_are}")
    return known[import_id]
