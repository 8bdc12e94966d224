"""Importing traces and labels. Everything is checked before anything is stored."""

from pathlib import Path
from typing import Any

from truerate.arguments import not_with, only_with
from truerate.errors import BadInput
from truerate.exchange.columns import is_beside_labels, kept_columns
from truerate.exchange.import_report import ImportOptions, ImportReport, report_of
from truerate.exchange.imported_labels import (
    count_by_reviewer,
    new_labels,
    refuse_column_as_reviewer,
)
from truerate.exchange.late_scores import with_late_scores
from truerate.exchange.merging import judged_fields, plan_merge
from truerate.exchange.pmstack import import_pmstack
from truerate.exchange.pmstack_model import find_pmstack
from truerate.exchange.returned_sheets import import_sheets, sheets_in
from truerate.exchange.storing import store_import
from truerate.judges import recorded_versions, verdict_fields
from truerate.project_folder import ProjectFolder
from truerate.samples import condition_in
from truerate.settings import edit_settings, edited_settings
from truerate.traces import (
    MOST_SKIPPED,
    Choice,
    ReadOptions,
    Staged,
    plain_name,
    read_source,
)
from truerate.wording import counted

_MOST_NAMED = 8
_ALWAYS_FEW = 5


def import_file(
    project: ProjectFolder, source: str, options: ImportOptions | None = None
) -> ImportReport:
    """`source` is a file, folder, glob or s3:// address. Importing it again changes nothing."""
    options = options or ImportOptions()
    with project.store.scratch() as scratch:
        if path := find_pmstack(source):
            return import_pmstack(project, path, options, scratch)
        if sheets := sheets_in(source, options, scratch):
            return import_sheets(project, sheets, options, scratch)
        return _import_rows(project, source, options, scratch)


def _import_rows(
    project: ProjectFolder, source: str, options: ImportOptions, scratch: Path
) -> ImportReport:
    _check_options(options)
    if options.where is not None:
        condition_in(project, options.where)
    recorded = (one.name for one in recorded_versions(project).values())
    reading = ReadOptions(
        fields=options.fields,
        saved=project.settings.fields,
        redact=project.settings.project.redact,
        skip_bad=options.skip_bad,
        labels=options.labels,
        more_labels=options.more_labels,
        labels_only=options.labels_only,
        where=options.where,
        judged_fields=(*judged_fields(project), *recorded),
    )
    modes = {one.mode: project.mode_name(one.mode or options.mode) for one in reading.all_labels}
    choice = Choice(size=options.sample, seed=f"import {project.seed}")
    staged = read_source(source, reading, scratch=scratch, choice=choice)
    staged = with_late_scores(project, source, reading, staged, scratch)
    if not (staged.traces or staged.labels):
        why = " ".join(staged.notes) or "Check the path, and that the export finished."
        raise BadInput(f"{source} holds no traces and no labels. {why}")
    mapping = _mapping_to_save(project, options, staged)
    label_fields = mapping.get("label_fields", project.settings.fields.label_fields)
    if shown := [
        x for x in reading.judged_fields if plain_name(x) in map(plain_name, label_fields)
    ]:
        raise BadInput(
            f"A judge sees the field {shown.pop()!r}, so it cannot hold labels. Take it out of "
            "the judge's inputs and slots in truerate.toml."
        )
    for part in ("input", "output", "context"):
        name = staged.fields_used.get(part)
        if name and plain_name(name) in map(plain_name, label_fields):
            raise BadInput(
                f"The field {name!r} holds labels or reasons, so a judge must not see it as the "
                f"{part}. Name another with --{part}. If it holds none, take it out of "
                "label_fields in truerate.toml."
            )
    if staged.labels:
        _refuse_many_skipped(staged)
        refuse_column_as_reviewer(source, staged, options)
    labels, undecided = new_labels(project, source, staged.labels, modes, options)
    report = report_of(staged, _advice(project, staged, reading, options, undecided))
    report = report.model_copy(update={"reviewers": count_by_reviewer(labels)})
    with project.store.lock():
        merge = plan_merge(
            project,
            source,
            staged.path,
            scratch,
            label_fields,
            id_field=staged.fields_used.get("id", "id"),
            reread=options.reread,
        )
        tables: dict[tuple[str, ...], Any] = {("fields",): mapping} if mapping else {}
        edited_settings(project.settings_path, tables)
        report = store_import(project, merge, labels, report, options)
        if not options.dry_run:
            edit_settings(project.settings_path, tables)
            project.settings = project.settings.model_copy(
                update={"fields": project.settings.fields.model_copy(update=mapping)}
            )
    return report


def _check_options(options: ImportOptions) -> None:
    if options.sample is not None and options.sample < 1:
        raise BadInput(f"--sample takes 1 trace or more, not {options.sample}.")
    about_labels = {"mode", "reviewer", "for_tuning", "picked_by_verdict", "labels_only"}
    only_with("--label FIELD", options.labels, **options.model_dump(include=about_labels))
    not_with("--labels-only", options.labels_only, **options.fields.model_dump(exclude={"id"}))


def _refuse_many_skipped(staged: Staged) -> None:
    """No later range can cover rows that the project never held."""
    if staged.skipped > max(_ALWAYS_FEW, MOST_SKIPPED * max(staged.traces, len(staged.labels))):
        raise BadInput(
            "Too many rows are bad for the labels that are left to measure a judge fairly, so "
            f"nothing was stored. Mend the file. {staged.notes[0]}"
        )


def _mapping_to_save(
    project: ProjectFolder, options: ImportOptions, staged: Staged
) -> dict[str, Any]:
    # A file of labels may call its id something else, which says nothing of files of traces.
    mapping = options.fields.model_dump(exclude_defaults=True) if staged.traces else {}
    if "accept" in mapping:
        mapping["accept"] = tuple(
            dict.fromkeys((*project.settings.fields.accept, *mapping["accept"]))
        )
    saved = project.settings.fields.label_fields
    known = {plain_name(name) for name in saved}
    if new := [name for name in staged.label_fields if plain_name(name) not in known]:
        mapping["label_fields"] = (*saved, *new)
    return mapping


def _advice(
    project: ProjectFolder,
    staged: Staged,
    reading: ReadOptions,
    options: ImportOptions,
    undecided: int,
) -> list[str]:
    notes, judged = [], (*reading.judged_fields, *verdict_fields(project))
    if options.sample is not None:
        notes.append(f"Took a random {staged.traces:,} of {staged.population:,} traces.")
    if (group := staged.fields_used.get("group")) and staged.traces and not options.fields.group:
        notes.append(
            f"Traces that share a {group!r} are one group and stay in one split. To group by "
            "another field, give --group FIELD."
        )
    columns = kept_columns(project, staged)
    likely = [one.name for one in columns if one.looks_like_labels]
    # A judge that was shown people's labels would only repeat them.
    beside = filter(is_beside_labels, staged.kept) if likely or staged.labels else ()
    not_advised = (*judged, *likely, *beside)
    seen = {plain_name(name) for field in not_advised for name in (field, field.partition(".")[0])}
    # A column that is blank wherever it was looked at may hold labels further on.
    filled = {one.name for one in columns if one.example}
    unseen = [name[:40] for name in staged.kept if name in filled and plain_name(name) not in seen]
    takes_no_inputs = 0 < len(recorded_versions(project)) == len(project.settings.judges)
    if unseen and staged.traces and not takes_no_inputs:
        more = f" and {len(unseen) - _MOST_NAMED} more" if len(unseen) > _MOST_NAMED else ""
        notes.append(
            f"No judge sees these fields: {', '.join(unseen[:_MOST_NAMED])}{more}. To show one, "
            'set inputs = ["conversation", "tools", "context", "FIELD"] under its [judges.ID].'
        )
    if staged.made_ids:
        notes.append(f"Made ids from the content of {counted(staged.made_ids, 'trace')} with none.")
    if undecided:
        notes.append(
            f"Kept {counted(undecided, 'trace')} labelled both pass and fail, with each row as a "
            "vote. A majority decides, and a tie waits in the conflicts queue."
        )
    for asked in reading.all_labels:
        found = {label.value for label in staged.labels if label.mode == asked.mode}
        if not found:
            notes.append(f"{asked.field!r} is blank in every row, so there are no labels.")
        elif len(found) == 1 and {asked.rating_fails_below, asked.rating_fails_above} != {None}:
            notes.append(f"Every rating in {asked.field!r} is a {found.pop()}. Check the cut-off.")
    if options.labels is None:
        if names := sorted(staged.score_names) or likely:
            notes.append(
                f"No labels were read. To read them, add --label with one of: {', '.join(names)}"
            )
    elif likely:
        notes.append(f"These look like labels too, and were not read: {', '.join(likely)}")
    return notes
