"""What audits show, from their traces' labels as they stand today."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter

from truerate import sql
from truerate.audits.tables import AUDIT_READINGS, Audit, AuditReading, Said
from truerate.labels import definition_hash
from truerate.project_folder import ProjectFolder
from truerate.samples import audited_in_full, samples_meeting, sealed_part
from truerate.stats import (
    LABELS_FOR_HEADLINE,
    AuditCounts,
    AuditedRate,
    Share,
    Stratum,
    likeness,
    thinly_labelled,
    total_size,
)
from truerate.values import Frozen, PassFail, now

MOST_UNSEEN = 0.1


class DrawnLabel(Frozen):
    audit_id: str
    trace_id: str
    sample_trace_id: str
    stratum: int
    group_name: str | None
    labelled_before: bool
    label: PassFail | None
    relabelled: bool
    reached: bool
    verdict_seen: bool
    contested: bool
    # How many labels it counts as, where it is pooled with labels of other weights.
    worth: float = 1

    @property
    def other_label(self) -> PassFail | None:
        if not (self.relabelled and self.label):
            return self.label
        return PassFail.PASS if self.label == PassFail.FAIL else PassFail.FAIL


@dataclass(frozen=True)
class AuditResult:
    audit: Audit
    strata: tuple[Stratum, ...]
    # Drawn traces with no label yet, the skipped ones among them.
    to_label: int
    not_blind: int
    # Labels on which reviewers differed, and how many of them the judge matched.
    contested: int
    contested_right: int
    trace_ids: frozenset[str]
    # In each stratum, the skipped traces that do have labels, but none that stands.
    undecided: tuple[float, ...]
    # Traces whose label changed once their verdict could be known, and the strata if each flips.
    relabelled: int
    relabelled_strata: tuple[Stratum, ...]
    sealed: Stratum
    design_effect: float
    # The draws up to the last one that a reviewer reached.
    counted: Sequence[DrawnLabel]
    # It holds only the labels that lie in one part of the audit's sample.
    of_part: bool = False

    @property
    def labelled(self) -> int:
        return sum(one.label is not None for one in self.counted)

    @property
    def skipped(self) -> int:
        return len(self.counted) - self.labelled

    @property
    def labelled_ahead(self) -> int:
        """Labels further down the queue than reviewers have got, which do not count yet."""
        reached = self.audit.drawn - self.to_label
        return 0 if self.of_part else reached - sum(one.reached for one in self.counted)

    @property
    def is_headline(self) -> bool:
        return self._reaches_all and self.labelled >= min(LABELS_FOR_HEADLINE, self.audit.drawn)

    @cached_property
    def rate(self) -> AuditedRate | None:
        if not self._reaches_all:
            return None
        found = self._rate_from(self.strata)
        if not self.relabelled:
            return found
        other = self._rate_from(self.relabelled_strata)
        return replace(found, low=min(found.low, other.low), high=max(found.high, other.high))

    def _rate_from(self, strata: Sequence[Stratum]) -> AuditedRate:
        weighed = self._weighed(strata)
        undecided = [
            count and count * (new.skipped / (old.skipped or 1))
            for count, old, new in zip(self.undecided, strata, weighed, strict=True)
        ]
        return audited_in_full(weighed, undecided, self.sealed, self.design_effect)

    def _weighed(self, strata: Sequence[Stratum]) -> Sequence[Stratum]:
        is_thin = self.of_part or self.audit.sliced_by
        return list(map(thinly_labelled, strata)) if is_thin else strata

    def as_relabelled(self) -> "AuditResult":
        return replace(self, strata=self.relabelled_strata)

    def with_ties_against_the_judge(self) -> "AuditResult":
        strata = (
            Stratum(
                one.size,
                one.labelled + ties,
                one.failures + ties * (said != Said.FLAGGED),
                one.skipped - ties,
            )
            for said, one, ties in zip(
                self.audit.stratum_verdicts, self.strata, self.undecided, strict=True
            )
        )
        return replace(self, strata=tuple(strata))

    @cached_property
    def catches(self) -> Share | None:
        """Weighted, as is `agrees`. A no verdict counts against the judge in both."""
        found = self.counts().catches if self._reaches_all else None
        return self._with_labels(found, PassFail.FAIL, Said.FLAGGED)

    @cached_property
    def agrees(self) -> Share | None:
        found = self.counts(no_verdict_flagged=True).agrees if self._reaches_all else None
        return self._with_labels(found, PassFail.PASS, Said.PASSED)

    def _with_labels(self, found: Share | None, label: PassFail, right: Said) -> Share | None:
        """Its counts are whole labels, however they were weighted."""
        said = [
            self.audit.stratum_verdicts[one.stratum] for one in self.counted if one.label == label
        ]
        return found and replace(found, count=said.count(right), total=len(said))

    def counts(self, *, no_verdict_flagged: bool = False) -> AuditCounts:
        flags = (Said.FLAGGED, Said.NO_VERDICT) if no_verdict_flagged else (Said.FLAGGED,)
        strata = list(zip(self.audit.stratum_verdicts, self._weighed(self.strata), strict=True))
        return AuditCounts(
            tuple(stratum for said, stratum in strata if said in flags),
            tuple(stratum for said, stratum in strata if said not in flags),
            self.design_effect,
        )

    @property
    def _reaches_all(self) -> bool:
        """Labels on one verdict only give that verdict's failure rate, and 0% or 100% caught."""
        counts = self.counts()
        # Early on, the slices that have labels must not speak for those that have none.
        unseen = total_size(one for one in self.strata if not one.labelled + one.skipped)
        if self.audit.sliced_by and unseen > MOST_UNSEEN * counts.sampled:
            return False
        return all(any(s.labelled for s in side) for side in (counts.flagged, counts.rest) if side)


def audit_results(project: ProjectFolder, mode: str, **equal: str) -> list[AuditResult]:
    """The mode's audits by hand whose columns equal these values, oldest first."""
    same = "".join(f" AND {column} = ${column}" for column in ("mode", *equal))
    by_hand = "monitor IS NULL AND difference_id IS NULL"
    query = f"SELECT * FROM {{stored.audits}} WHERE {by_hand}{same} ORDER BY drawn_at"
    audits = project.store.rows(Audit, query, mode=mode, **equal)
    if not audits:
        return []
    drawn = drawn_labels(project, mode, [audit.audit_id for audit in audits])
    return [result_of(project, audit, drawn[audit.audit_id]) for audit in audits]


def drawn_labels(
    project: ProjectFolder, mode: str, audit_ids: list[str]
) -> dict[str, list[DrawnLabel]]:
    """Each audit's draws, in drawn order."""
    drawn = defaultdict(list)
    for row in project.store.rows(
        DrawnLabel,
        sql.query("audit_labels"),
        audit_ids=audit_ids,
        mode=mode,
        definition_hash=definition_hash(project, mode),
    ):
        drawn[row.audit_id].append(row)
    return drawn


def latest_audit(
    project: ProjectFolder, judge: str, where: str | None = None, **equal: str
) -> AuditResult | None:
    """The largest audit of the judge's last audited sample. It holds the smaller ones."""
    results = audit_results(project, project.judge(judge).mode, judge=judge, **equal)
    if where:
        meeting = samples_meeting(project, where)
        results = [one for one in results if one.audit.sample_id in meeting]
    drawn_as = attrgetter("audit.run_id", "audit.sliced_by")
    last = (one for one in results if drawn_as(one) == drawn_as(results[-1]))
    return max(last, key=lambda one: one.audit.drawn, default=None)


def fullest(results: Iterable[AuditResult]) -> list[AuditResult]:
    """Each sample's audit with the most labels, oldest first. Audits of one sample share labels."""
    best = {one.audit.sample_id: one for one in sorted(results, key=lambda one: one.labelled)}
    return sorted((one for one in best.values() if one.rate), key=lambda r: r.audit.drawn_at)


def changed_readings(project: ProjectFolder) -> list[AuditReading]:
    by_mode = [audit_results(project, mode) for mode in project.settings.modes]
    results = [result for results in by_mode for result in results]
    headlines = {one.audit.audit_id for own in by_mode for one in fullest(own) if one.is_headline}
    return readings_to_store(project, results, headlines)


def readings_to_store(
    project: ProjectFolder, results: Sequence[AuditResult], headlines: Collection[str]
) -> list[AuditReading]:
    """Those that differ from the stored ones. `headlines` holds audits' ids."""
    if not results:
        return []
    stored = {row.audit_id: row for row in project.store.find(AUDIT_READINGS, "read_at")}
    changed = []
    for result in results:
        before, rate = stored.get(result.audit.audit_id), result.rate
        reading = AuditReading(
            audit_id=result.audit.audit_id,
            labelled=result.labelled,
            skipped=result.skipped,
            rate=rate.rate if rate else None,
            low=rate.low if rate else None,
            high=rate.high if rate else None,
            headline=result.audit.audit_id in headlines,
            read_at=now(),
        )
        if before is None or before.model_copy(update={"read_at": reading.read_at}) != reading:
            changed.append(reading)
    return changed


def reached_so_far(drawn: Sequence[DrawnLabel]) -> Sequence[DrawnLabel]:
    """The draws that count, from all those of one queue in its order."""
    if all(one.reached for one in drawn):
        return drawn
    # A label from before the draw says nothing of how far the reviewer has got.
    given = [place for place, one in enumerate(drawn, 1) if one.reached and not one.labelled_before]
    return drawn[: max(given, default=0)]


def result_of(project: ProjectFolder, audit: Audit, drawn: Sequence[DrawnLabel]) -> AuditResult:
    sealed = sealed_part(
        project, audit.mode, audit.sample_id, audit.run_id, sum(audit.stratum_sizes)
    )
    return result_from(audit, drawn, reached_so_far(drawn), sealed)


def result_from(
    audit: Audit, drawn: Sequence[DrawnLabel], counted: Sequence[DrawnLabel], sealed: Stratum
) -> AuditResult:
    undecided = _strata(audit, ((one, None) for one in counted if one.reached and not one.label))
    contested = [one for one in counted if one.contested and one.label]
    right = {(Said.FLAGGED, PassFail.FAIL), (Said.PASSED, PassFail.PASS)}
    return AuditResult(
        audit,
        _strata(audit, ((one, one.label) for one in counted)),
        to_label=sum(not one.reached for one in drawn),
        relabelled=sum(one.relabelled and one.label is not None for one in counted),
        relabelled_strata=_strata(audit, ((one, one.other_label) for one in counted)),
        not_blind=sum(one.verdict_seen for one in counted),
        contested=len(contested),
        contested_right=sum(
            (audit.stratum_verdicts[one.stratum], one.label) in right for one in contested
        ),
        trace_ids=frozenset(one.trace_id for one in drawn),
        design_effect=_design_effect(audit, counted),
        undecided=tuple(stratum.skipped for stratum in undecided),
        sealed=sealed,
        counted=counted,
    )


def _strata(
    audit: Audit, labels: Iterable[tuple[DrawnLabel, PassFail | None]]
) -> tuple[Stratum, ...]:
    cells: dict[tuple[int, PassFail | None], float] = defaultdict(int)
    for one, label in labels:
        cells[one.stratum, label] += one.worth
    return tuple(
        Stratum(
            size,
            labelled=cells[stratum, PassFail.FAIL] + cells[stratum, PassFail.PASS],
            failures=cells[stratum, PassFail.FAIL],
            skipped=cells[stratum, None],
        )
        for stratum, size in enumerate(audit.stratum_sizes)
    )


def _design_effect(audit: Audit, drawn: Sequence[DrawnLabel]) -> float:
    """Failures that the judge misses can fill whole groups and leave no sign in its flags."""
    alike = likeness((one.group_name, one.label == PassFail.FAIL) for one in drawn if one.label)
    return max(audit.design_effect, 1 + alike * (audit.group_size - 1))
