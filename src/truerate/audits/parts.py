"""What the labels of an audit, or a monitor's weekly labels, show of one part of the traffic.

The labels that fall in a part are a sample of it, each with the weight that its draw gave it. They
are pooled by verdict, so the part needs no strata of its own.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from truerate.audits.results import AuditResult, DrawnLabel, result_from
from truerate.audits.tables import Audit, Said
from truerate.samples import (
    JudgedRow,
    JudgedRows,
    PartOf,
    groups_among,
    sample_design_effect,
    sealed_stratum,
    typical_group_size,
)
from truerate.stats import LABELS_FOR_A_SLICE, effective_worths
from truerate.values import PassFail

SAID = {PassFail.PASS: Said.PASSED, None: Said.NO_VERDICT, PassFail.FAIL: Said.FLAGGED}
Parts = Mapping[Hashable, Sequence[JudgedRow]]


class WeightedLabel(NamedTuple):
    part: Hashable
    said: Said
    weight: float
    drawn: DrawnLabel


def rows_by_part(judged: JudgedRows, part_of: PartOf) -> Parts:
    parts = defaultdict(list)
    for row in judged.rows:
        if (part := part_of(row.trace)) is not None:
            parts[part].append(row)
    return dict(parts)


def audit_by_part(result: AuditResult, parts: Parts) -> dict[Hashable, AuditResult]:
    """`parts` holds the rows of the audit's own run. A part with too few labels is left out."""
    audit, reached = result.audit, Counter(one.stratum for one in result.counted)
    placed = {row.trace.id: part for part, rows in parts.items() for row in rows}
    labels = (
        WeightedLabel(
            placed[one.sample_trace_id],
            audit.stratum_verdicts[one.stratum],
            audit.stratum_sizes[one.stratum] / reached[one.stratum],
            one,
        )
        for one in result.counted
        if one.sample_trace_id in placed
    )
    return results_by_part(audit, parts, labels)


def results_by_part(
    audit: Audit, parts: Parts, labels: Iterable[WeightedLabel]
) -> dict[Hashable, AuditResult]:
    own = defaultdict(list)
    for label in labels:
        own[label.part].append(label)
    found = {
        part: _result(audit, rows, own[part])
        for part, rows in parts.items()
        if own[part] and _is_enough(own[part], sum(not row.sealed for row in rows))
    }
    return {part: result for part, result in found.items() if result.rate}


def _is_enough(labels: Sequence[WeightedLabel], judged: int) -> bool:
    given = sum(one.drawn.label is not None for one in labels)
    return judged > 0 and (given >= LABELS_FOR_A_SLICE or len(labels) >= judged)


def _result(
    audit: Audit, rows: Sequence[JudgedRow], labels: Sequence[WeightedLabel]
) -> AuditResult:
    # Samples of several windows stand for unequal traffic, and so are worth fewer traces.
    worths = effective_worths([row.weight for row in rows])
    sizes: dict[Said, float] = defaultdict(float)
    for row, worth in zip(rows, worths, strict=True):
        if not row.sealed:
            sizes[SAID[row.verdict]] += worth
    counted: list[DrawnLabel] = []
    for stratum, said in enumerate(sizes):
        own = [one for one in labels if one.said == said]
        counted += [
            one.drawn.model_copy(update={"stratum": stratum, "worth": worth})
            for one, worth in zip(own, effective_worths([one.weight for one in own]), strict=True)
        ]
        sizes[said] = max(sizes[said], len(own))
    groups = groups_among([row for row in rows if not row.sealed])
    part = {
        "stratum_verdicts": tuple(sizes),
        "stratum_sizes": tuple(sizes.values()),
        "drawn": len(counted),
        "design_effect": sample_design_effect(groups),
        "group_size": typical_group_size(groups),
        "sliced_by": (),
    }
    sealed = [(row.label, worth) for row, worth in zip(rows, worths, strict=True) if row.sealed]
    found = result_from(audit.model_copy(update=part), counted, counted, sealed_stratum(sealed))
    return replace(found, of_part=True)
