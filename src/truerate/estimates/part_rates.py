"""The failure rate of each part of some judged traffic, from that part's own labels alone."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from truerate.audits import AuditResult, audit_by_part, audit_results, rows_by_part
from truerate.estimates.correction import (
    Corrected,
    Flags,
    too_many_no_verdicts,
    with_sealed_part,
    with_unreadable_rows,
)
from truerate.estimates.error_rates import ErrorRates, Traffic, error_rates_by_part
from truerate.estimates.headlines import WEEKLY_LABELS
from truerate.estimates.repeated_traces import Repeat, corrected_with_repeats
from truerate.estimates.tables import Basis, NoRate
from truerate.judges import Run, find_run
from truerate.project_folder import ProjectFolder
from truerate.samples import (
    Counts,
    JudgedRow,
    JudgedRows,
    JudgedSamples,
    PartOf,
    groups_among,
    judged_rows,
    sample_design_effect,
    sealed_stratum,
)
from truerate.stats import Share
from truerate.validation import Agreement, FinalTest, SampleRun
from truerate.values import PassFail


@dataclass(frozen=True)
class PartRate:
    # How many traces of the traffic are in it, and the counts of those that were judged.
    traffic: float
    counts: Counts
    # None where every one of its traces is sealed.
    flags: Flags | None
    rate: float | None = None
    low: float | None = None
    high: float | None = None
    why_no_rate: NoRate | None = None
    basis: str | None = None
    labels: int = 0
    catches: Share | None = None
    agrees: Share | None = None


def rates_of_parts(
    project: ProjectFolder,
    judge: str,
    test: FinalTest | None,
    samples: JudgedSamples | JudgedRows,
    part_of: PartOf,
    *,
    whole: Mapping[Hashable, Counts] | None = None,
    weekly: Mapping[Hashable, tuple[AuditResult, float]] | None = None,
) -> dict[Hashable, PartRate]:
    """Labels drawn from the part itself come first, and then its own error rates.

    `whole` has each part's counts over the whole source. `weekly` has what a monitor's labels
    show of each part, and how much of its traffic fell in weeks that nobody labelled.
    """
    judged = samples if isinstance(samples, JudgedRows) else judged_rows(project, samples)
    (sample, run), parts = judged.samples[-1], rows_by_part(judged, part_of)
    said = {part: [row for row in rows if not row.sealed] for part, rows in parts.items()}
    flags = {part: _flags(rows) for part, rows in said.items() if rows}
    own = _own_audits(project, judged, parts, part_of) if len(judged.samples) == 1 else {}
    runs = [SampleRun(one.sample_id, its.run_id) for one, its in judged.samples]
    traffic = {
        part: Traffic(runs, flags[part], sample.population, sample.condition)
        for part in flags
        if part not in own and part not in (weekly or {})
    }
    rates = error_rates_by_part(project, run.mode, run.fingerprint, test, traffic, part_of)
    found = {}
    for part, rows in parts.items():
        counts = whole[part] if whole else counts_of(row.verdict for row in said[part])
        size = counts.traces if whole else sum(row.weight for row in rows)
        shown: dict[str, object] = {"why_no_rate": "too_few_labels"}
        if part in own:
            shown = _audited(own[part], Basis.OWN_AUDIT, run, size, judged.unplaced)
        elif weekly and part in weekly:
            result, unlabelled = weekly[part]
            unseen = judged.unplaced + unlabelled
            shown = _audited(result, WEEKLY_LABELS, run, size - unlabelled, unseen)
        elif part in rates:
            everywhere = counts if whole else None
            shown = _carried(rates[part], rows, flags[part], everywhere, size, judged.unplaced)
        found[part] = PartRate(size, counts, flags.get(part), **shown)  # type: ignore[arg-type]
    # Rare values can be in the source and in none of its sample.
    unsampled = {
        part: one for part, one in (whole or {}).items() if one.traces and part not in found
    }
    return found | {part: PartRate(one.traces, one, None) for part, one in unsampled.items()}


def rates_from_one_audit(
    result: AuditResult, judged: JudgedRows, part_of: PartOf
) -> dict[Hashable, PartRate]:
    """`judged` has the verdicts that sorted the audit's sample, and no sealed row."""
    ((_, run),), parts = judged.samples, rows_by_part(judged, part_of)
    audited, found = audit_by_part(result, parts), {}
    for part, rows in parts.items():
        size = sum(row.weight for row in rows)
        shown: dict[str, Any] = {"why_no_rate": "too_few_labels"}
        if part in audited:
            shown = _audited(audited[part], Basis.OWN_AUDIT, run, size, judged.unplaced)
        found[part] = PartRate(size, counts_of(row.verdict for row in rows), _flags(rows), **shown)
    return found


def _own_audits(
    project: ProjectFolder,
    judged: JudgedRows,
    parts: Mapping[Hashable, Sequence[JudgedRow]],
    part_of: PartOf,
) -> dict[Hashable, AuditResult]:
    """For each part, the sample's audit with the most labels there, whichever judge sorted it."""
    ((sample, run),) = judged.samples
    by_run = {run.run_id: parts}
    best: dict[Hashable, AuditResult] = {}
    for result in audit_results(project, run.mode, sample_id=sample.sample_id):
        run_id = result.audit.run_id
        if result.labelled and run_id not in by_run and (other := find_run(project, run_id)):
            by_run[run_id] = rows_by_part(judged_rows(project, [(sample, other)]), part_of)
        for part, found in audit_by_part(result, by_run.get(run_id, {})).items():
            best[part] = max(found, best.get(part, found), key=lambda one: one.labelled)
    return best


def _audited(
    result: AuditResult, basis: str, run: Run, size: float, unseen: float
) -> dict[str, object]:
    assert result.rate
    found = Corrected(result.rate.rate, result.rate.low, result.rate.high, None)
    shown = {"basis": basis, "labels": result.labelled, **_ranged(found, size, unseen)}
    if result.audit.fingerprint != run.fingerprint:
        return shown
    return shown | two_numbers_of(result)


def _carried(
    rates: ErrorRates,
    rows: Sequence[JudgedRow],
    flags: Flags,
    whole: Counts | None,
    size: float,
    unplaced: float,
) -> dict[str, object]:
    shown: dict[str, object] = {"labels": rates.labels, **two_numbers_of(rates.measured)}
    if too_many_no_verdicts(flags.no_verdict, flags.sampled):
        return shown | {"why_no_rate": "no_verdicts"}
    repeats = _repeats([row for row in rows if not row.sealed])
    if whole and not any(one.is_common(flags.sampled) for one in repeats):
        flags = flags.with_shares_of(whole)
    mean = sum(row.weight for row in rows) / len(rows)
    sealed = sealed_stratum([(row.label, row.weight / mean) for row in rows if row.sealed])
    found = corrected_with_repeats(rates.correct, flags, repeats)
    if found.contradiction:
        return shown | {"why_no_rate": found.contradiction}
    found = with_sealed_part(found, len(rows) - sealed.size, sealed)
    return shown | {"basis": rates.basis, **_ranged(found, size, unplaced)}


def _ranged(found: Corrected, size: float, unseen: float) -> dict[str, object]:
    found = with_unreadable_rows(found, size, unseen)
    return {"rate": found.rate, "low": found.low, "high": found.high}


def counts_of(verdicts: Iterable[PassFail | None]) -> Counts:
    said = Counter(verdicts)
    return Counts(said.total(), said[PassFail.FAIL], said[None])


def two_numbers_of(measured: Agreement | AuditResult | None) -> dict[str, Any]:
    """A number is None where no label is of its kind."""
    shares = {name: getattr(measured, name, None) for name in ("catches", "agrees")}
    return {name: one if one and one.total else None for name, one in shares.items()}


def _copies(rows: Sequence[JudgedRow], among: Sequence[JudgedRow], total: float) -> float:
    """How many these would be, had every window been sampled at one rate."""
    return round(sum(row.weight for row in rows) * len(among) / total, 6)


def _flags(rows: Sequence[JudgedRow]) -> Flags:
    total = sum(row.weight for row in rows)
    flagged, no_verdict = (
        _copies([row for row in rows if row.verdict == verdict], rows, total)
        for verdict in (PassFail.FAIL, None)
    )
    unequal = round(len(rows) * sum(row.weight**2 for row in rows) / total**2, 6)
    return Flags(flagged, no_verdict, len(rows), sample_design_effect(groups_among(rows)) * unequal)


def _repeats(rows: Sequence[JudgedRow]) -> list[Repeat]:
    copies, total = defaultdict(list), sum(row.weight for row in rows)
    for row in rows:
        if row.verdict:
            copies[row.verdict, row.copy].append(row)
    return [
        Repeat(verdict, same[0].trace.id, max(1, int(_copies(same, rows, total))), same[0].label)
        for (verdict, _), same in copies.items()
        if len(same) > 1
    ]
