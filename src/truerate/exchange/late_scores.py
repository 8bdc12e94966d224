"""Judges' scores that come in a file of their own, after their traces were imported."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from truerate.project_folder import ProjectFolder
from truerate.traces import (
    Faults,
    ReadOptions,
    Redactor,
    Staged,
    StagedFile,
    Trace,
    is_read_once,
    open_trace_files,
)


def with_late_scores(
    project: ProjectFolder, source: str, options: ReadOptions, staged: Staged, scratch: Path
) -> Staged:
    """Stages the project's scored traces again, with the scores as their only fields."""
    if staged.traces or options.labels_only or is_read_once(source):
        return staged
    files = open_trace_files(source, options, scratch / "scores", Faults(skip_bad=True))
    if not (files and (scores := files[0].scores)):
        return staged
    redactor = Redactor(options.redact)
    with closing(StagedFile(scratch)) as scored:
        for row in project.store.stream("SELECT * FROM {stored.traces} WHERE NOT forgotten"):
            trace = Trace.from_row(row)
            if fields := scores.fields_for(trace.id, trace.fields):
                fields = dict(redactor.trace(Trace(trace.id, (), fields=fields)).fields)
                new = replace(trace, fields=fields).to_row()
                scored.add(new, len(new["content"]))
    notes = () if scored.count else ("No trace here has these scores. Import the traces first.",)
    return replace(staged, path=scored.path, traces=scored.count, notes=(*staged.notes, *notes))
