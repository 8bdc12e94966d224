"""What an audit of any failure mode shows, from each mode's labels as they stand today."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from truerate.audits.any_mode.tables import ANY_AUDITS, AnyAudit
from truerate.audits.results import (
    AuditResult,
    DrawnLabel,
    drawn_labels,
    readings_to_store,
    result_of,
)
from truerate.audits.tables import AUDITS, Audit, AuditReading
from truerate.project_folder import ProjectFolder
from truerate.samples import samples_meeting
from truerate.samples.sealed_traces import sealed_labels
from truerate.values import PassFail


@dataclass(frozen=True)
class AnyResult:
    audit: AnyAudit
    # As if one judge had flagged what any did, and one label had said whether anything failed.
    combined: AuditResult
    by_mode: tuple[AuditResult, ...]


def any_results(project: ProjectFolder) -> list[AnyResult]:
    """Oldest first. One that asked about a failure mode that is gone has no meaning left."""
    audits = project.store.find(ANY_AUDITS, "drawn_at")
    return [any_result(project, one) for one in audits if {*one.modes} <= {*project.settings.modes}]


def latest_any_result(project: ProjectFolder, where: str | None = None) -> AnyResult | None:
    """The largest audit of the sample that was audited last. It holds the smaller ones."""
    meeting = samples_meeting(project, where) if where else None
    results = [
        one for one in any_results(project) if meeting is None or one.audit.sample_id in meeting
    ]
    last = (one for one in results if one.audit.sample_id == results[-1].audit.sample_id)
    return max(last, key=lambda one: (len(one.audit.modes), len(one.audit.strata)), default=None)


def changed_any_readings(project: ProjectFolder) -> list[AuditReading]:
    return readings_to_store(project, [one.combined for one in any_results(project)], ())


def any_result(project: ProjectFolder, audit: AnyAudit) -> AnyResult:
    by_mode, labels = [], []
    for mode, audit_id in zip(audit.modes, audit.audit_ids, strict=True):
        (own,) = project.store.find(AUDITS, audit_id=audit_id)
        drawn = drawn_labels(project, mode, [audit_id])[audit_id]
        by_mode.append(result_of(project, own, drawn))
        asked = {one.sample_trace_id: one for one in drawn}
        unasked = [one for one in audit.sample_trace_ids if one not in asked]
        labels.append(asked | _sealed(project, own, unasked))
    whole = by_mode[0].audit.model_copy(
        update={
            **audit.model_dump(include={"audit_id", "stratum_verdicts", "stratum_sizes"}),
            "drawn": len({one for result in by_mode for one in result.trace_ids}),
            "design_effect": max(one.audit.design_effect for one in by_mode),
        }
    )
    drawn = [
        _any_of([of_mode[one] for of_mode in labels], stratum)
        for one, stratum in zip(audit.sample_trace_ids, audit.strata, strict=True)
    ]
    return AnyResult(audit, result_of(project, whole, drawn), tuple(by_mode))


def _sealed(project: ProjectFolder, own: Audit, trace_ids: list[str]) -> dict[str, DrawnLabel]:
    """A trace that is sealed for this mode's test is not asked about. It has its label already."""
    labels = sealed_labels(project, own.mode, own.sample_id, own.run_id) if trace_ids else {}
    return {
        trace_id: DrawnLabel(
            audit_id=own.audit_id,
            trace_id=trace_id,
            sample_trace_id=trace_id,
            stratum=0,
            group_name=None,
            labelled_before=True,
            label=labels.get(trace_id),
            reached=True,
            relabelled=False,
            verdict_seen=False,
            contested=False,
        )
        for trace_id in trace_ids
    }


def _any_of(labels: Sequence[DrawnLabel], stratum: int) -> DrawnLabel:
    label = any_fails(one.label for one in labels)
    is_read = all(one.reached for one in labels)
    return labels[0].model_copy(
        update={
            "stratum": stratum,
            "group_name": next((one.group_name for one in labels if one.group_name), None),
            "label": label,
            "relabelled": bool(label) and any_fails(one.other_label for one in labels) != label,
            "reached": is_read or label == PassFail.FAIL,
            # One mode's label settles only failures, so it says nothing of how far people have got.
            "labelled_before": not is_read or all(one.labelled_before for one in labels),
            "verdict_seen": any(one.verdict_seen for one in labels),
            "contested": any(one.contested for one in labels),
        }
    )


def any_fails(labels: Iterable[PassFail | None]) -> PassFail | None:
    given = set(labels)
    if PassFail.FAIL in given:
        return PassFail.FAIL
    return None if None in given else PassFail.PASS
