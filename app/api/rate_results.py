"""A failure rate with its range, from an estimate or from an audit."""

from datetime import datetime
from typing import Any, Self

from pydantic import Field

from truerate.app.api.agreement_results import Count
from truerate.app.api.result import Result
from truerate.audits import Audit, AuditResult, Said
from truerate.estimates import Estimate, Headline, describe_estimate
from truerate.reports import DescribedHeadline, DriftCheck, describe_audit, drift_check
from truerate.stats import Share
from truerate.validation import FinalTest
from truerate.values import Frozen


class EstimateResult(Result, Estimate):
    """`rate` is None where the sample contradicts the judge's measured errors."""

    rate: float | None  # type: ignore[assignment]

    @classmethod
    def of(cls, found: Estimate, /, **more: Any) -> Self:
        rate = None if found.contradiction else found.rate
        return cls.read_from(found, rate=rate, **more).described(describe_estimate(found))


class Stretch(Frozen):
    since: datetime
    until: datetime


class HeadlineResult(Result, Headline):
    """A judge's one failure rate: that of its newest production traffic."""

    # Weeks of its period that have no label. The range allows any rate in them.
    unlabelled: tuple[Stretch, ...]
    # What it rests on, and what to know beside it.
    notes: tuple[str, ...]

    @classmethod
    def of(cls, found: DescribedHeadline) -> Self:
        return cls.read_from(
            found.headline,
            unlabelled=[Stretch(**gap._asdict()) for gap in found.unlabelled],
            notes=[str(note) for note in found.notes],
        ).described([found.title, *found.lines])


class AuditStratum(Frozen):
    verdict: Said
    size: int
    labelled: int
    failures: int
    skipped: int


class AuditFindings(Result, Audit):
    """What an audit's labels say so far. It has no rate until each verdict has a label."""

    rate: float | None
    low: float | None
    high: float | None
    catches: Share | None
    agrees: Share | None
    drift: DriftCheck
    labelled: int
    skipped: int
    to_label: int
    not_blind: int
    # Of the labels on which reviewers differed, those that the judge matched.
    contested: Count
    strata: tuple[AuditStratum, ...]
    stratum_verdicts: tuple[Said, ...] = Field(exclude=True)
    stratum_sizes: tuple[int, ...] = Field(exclude=True)

    @classmethod
    def of(cls, found: AuditResult, test: FinalTest | None, /, **more: Any) -> Self:
        strata = zip(found.audit.stratum_verdicts, found.strata, strict=True)
        return cls.read_from(
            found,
            **dict(found.audit),
            **{name: getattr(found.rate, name, None) for name in ("rate", "low", "high")},
            drift=drift_check(found, test),
            contested=Count(count=found.contested_right, total=found.contested),
            strata=[AuditStratum(verdict=said, **one._asdict()) for said, one in strata],
            **more,
        ).described(describe_audit(found, test))
