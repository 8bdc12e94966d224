"""Judged samples as one row a trace, from which any part of them can be counted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from truerate import sql
from truerate.judges import Run
from truerate.project_folder import ProjectFolder
from truerate.samples.groups import GroupCounts, sample_group_names
from truerate.samples.parts import field_columns_for, trace_with_fields
from truerate.samples.sealed_traces import sealed_labels
from truerate.samples.tables import Sample
from truerate.traces import Trace
from truerate.values import PassFail

JudgedSamples = Sequence[tuple[Sample, Run]]


class JudgedRow(NamedTuple):
    sample_id: str
    # With its fields, and no conversation.
    trace: Trace
    content_hash: str
    # Its copies, and its group, have the same name.
    copy: str
    group: str
    # No judge saw it, and it counts by its label.
    sealed: bool
    verdict: PassFail | None
    # That of its labelled copies, where they agree.
    label: PassFail | None
    # How many traces of the traffic it stands for.
    weight: float


@dataclass(frozen=True)
class JudgedRows:
    samples: JudgedSamples
    rows: Sequence[JudgedRow]
    # Traffic that may belong to any part: unreadable rows, and what forgotten traces stood for.
    unplaced: float


def judged_rows(
    project: ProjectFolder, samples: JudgedSamples, names: Sequence[str] | None = None
) -> JudgedRows:
    """It is quicker with the `names` of the fields that will be read."""
    mode, sample_ids = samples[0][1].mode, [sample.sample_id for sample, _ in samples]
    found = project.store.tuples(
        f"""SELECT sample_id, trace_id, content_hash, copy, judged, verdict, label,
                   {field_columns_for(names)}
            FROM ({sql.query("judged_rows")}) ORDER BY sample_id, trace_id""",
        sample_ids=sample_ids,
        run_ids=[run.run_id for _, run in samples],
        mode=mode,
        system_is_judged=project.system_is_judged,
    )
    groups, sizes = sample_group_names(project, sample_ids), Counter(row[0] for row in found)
    weights = {s.sample_id: s.population_size / (sizes[s.sample_id] or 1) for s, _ in samples}
    sealed = {
        sample.sample_id: sealed_labels(project, mode, sample.sample_id, run.run_id)
        for sample, run in samples
        if run.traces < sizes[sample.sample_id]
    }
    rows, unplaced = [], float(sum(sample.unreadable for sample, _ in samples))
    for sample_id, trace_id, content, copy, judged, verdict, label, fields, *rest in found:
        if fields is None:
            unplaced += weights[sample_id]
            continue
        rows.append(
            JudgedRow(
                sample_id,
                trace_with_fields(trace_id, fields, *rest),
                content,
                copy,
                groups.get(content, content),
                not judged,
                verdict,
                label if judged else sealed[sample_id].get(trace_id),
                weights[sample_id],
            )
        )
    return JudgedRows(samples, rows, unplaced)


def groups_among(rows: Sequence[JudgedRow]) -> list[GroupCounts]:
    sizes = Counter(row.group for row in rows)
    said = Counter((row.group, row.verdict) for row in rows)
    distinct = Counter(group for group, _ in {(row.group, row.content_hash) for row in rows})
    return [
        GroupCounts(size, said[group, PassFail.FAIL], said[group, None], distinct[group])
        for group, size in sizes.items()
    ]
