"""What a monitor's weekly labels show of each part of its last four weeks."""

from collections import Counter
from collections.abc import Hashable, Iterator

from truerate.audits.parts import SAID, WeightedLabel, results_by_part, rows_by_part
from truerate.audits.results import AuditResult, drawn_labels
from truerate.audits.weekly_results import WeeklyLabels
from truerate.project_folder import ProjectFolder
from truerate.samples import JudgedRows, PartOf
from truerate.stats import WEEK
from truerate.traces import load_traces


def weekly_by_part(
    project: ProjectFolder, weekly: WeeklyLabels, judged: JudgedRows, part_of: PartOf
) -> dict[Hashable, tuple[AuditResult, float]]:
    """For each part with enough labels, their result, and its traffic in weeks that have none."""
    batches = weekly.period.labelled_part.batches
    covered = {
        sample.sample_id
        for sample, _ in judged.samples
        if any(one.until == sample.window_end for one in batches)
    }
    parts = rows_by_part(judged, part_of)
    seen = {part: [r for r in rows if r.sample_id in covered] for part, rows in parts.items()}
    # The verdicts are this run's, whichever judge the labels were drawn for.
    audit = weekly.audits[-1].model_copy(update={"fingerprint": judged.samples[-1][1].fingerprint})
    results = results_by_part(audit, seen, _labels(project, weekly, judged, part_of))
    return {
        part: (result, sum(row.weight for row in parts[part] if row.sample_id not in covered))
        for part, result in results.items()
    }


def _labels(
    project: ProjectFolder, weekly: WeeklyLabels, judged: JudgedRows, part_of: PartOf
) -> Iterator[WeightedLabel]:
    ends = {sample.window_end for sample, _ in judged.samples}
    counting = {id(one) for one in weekly.period.labelled_part.batches if one.until in ends}
    own = [
        pair for pair in zip(weekly.batches, weekly.audits, strict=True) if id(pair[0]) in counting
    ]
    if not own:
        return
    labels = drawn_labels(project, own[0][1].mode, [audit.audit_id for _, audit in own])
    rows = {(row.sample_id, row.trace.id): row for row in judged.rows}
    # A window that took in late traces has a new sample, which may lack an earlier draw.
    copies = load_traces(project, [one.trace_id for drawn in labels.values() for one in drawn])
    weeks = [(own[-1][0].until - batch.until) // WEEK for batch, _ in own]
    turns = Counter(
        (week, one.reached)
        for week, (batch, _) in zip(weeks, own, strict=True)
        for one in batch.drawn
    )
    for week, (batch, audit) in zip(weeks, own, strict=True):
        for draw, label in zip(batch.drawn, labels[audit.audit_id], strict=True):
            row = rows.get((audit.sample_id, label.sample_trace_id))
            trace = row.trace if row else copies.get(label.trace_id)
            if draw.reached and trace and (part := part_of(trace)) is not None:
                # A week that was half labelled stands for as much as one that was finished.
                thinning = 1 + turns[week, False] / turns[week, True]
                said = SAID[row.verdict] if row else audit.stratum_verdicts[label.stratum]
                yield WeightedLabel(part, said, batch.weight / draw.chance * thinning, label)
