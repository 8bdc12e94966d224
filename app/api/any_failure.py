"""The share of traces with at least one failure mode."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, Self

from truerate.app.api.rate_results import EstimateResult
from truerate.app.api.result import Advised
from truerate.audits import DEFAULT_LABELS, AnyResult
from truerate.estimates import (
    Estimate,
    Slice,
    audit_of_the_same_traces,
    bounds_from,
    describe_slices,
    rate_or_unknown,
    slices_of_any,
)
from truerate.project_folder import ProjectFolder
from truerate.reports.any_failure import ANY_FAILURE, describe_any_failure, step_for_any_audit
from truerate.samples import Population
from truerate.steps import advise, indented, prefixed, step
from truerate.values import Frozen
from truerate.wording import listed, span


class ModeRate(Frozen):
    judge: str
    rate: float | None
    low: float | None
    high: float | None


class AnyFailure(Advised):
    """`rate` takes an audit. Until then the range says only what each mode's own rate allows."""

    rate: float | None
    low: float | None
    high: float | None
    basis: Literal["own_audit", "each_mode"]
    modes: dict[str, ModeRate]
    population: Population
    # Of the audit, where there is one.
    audit_id: str | None = None
    drawn_at: datetime | None = None
    drawn: int = 0
    labelled: int = 0
    skipped: int = 0
    to_label: int = 0
    # Empty without `by`.
    slices: tuple[Slice, ...] = ()

    @classmethod
    def of_audit(cls, project: ProjectFolder, found: AnyResult, by: tuple[str, ...] = ()) -> Self:
        whole, next_step = found.combined, step_for_any_audit(found)
        slices = slices_of_any(project, found, by) if by else ()
        if any(one.rate is None for one in slices) and not next_step:
            larger = step(
                "audit",
                any=True,
                by=",".join(by),
                labels=2 * whole.audit.drawn,
                where=whole.audit.condition if whole.audit.population == Population.PART else None,
            )
            next_step = advise("Some slices have too few labels for a rate.", larger)
        return cls.read_from(
            whole,
            **_ends(whole.rate),
            **whole.audit.model_dump(include={"audit_id", "drawn", "drawn_at", "population"}),
            basis="own_audit",
            slices=slices,
            modes={
                one.audit.mode: ModeRate(judge=one.audit.judge, **_ends(one.rate))
                for one in found.by_mode
            },
            next_step=next_step or "Nothing. The audit is labelled.",
        ).described(
            [
                f"Audit of every failure mode, drawn {found.audit.drawn_at:%Y-%m-%d}",
                *indented(describe_any_failure(project, found)),
                *([f"{ANY_FAILURE}, by {listed(by)}"] if by else []),
                *indented(describe_slices(slices)),
                *([prefixed("Next: ", next_step)] if next_step else []),
            ]
        )

    @classmethod
    def of_estimates(cls, project: ProjectFolder, found: Sequence[Estimate]) -> Self:
        if audited := audit_of_the_same_traces(project, found):
            return cls.of_audit(project, audited)
        low, high = bounds_from(found)
        audit = step("audit", any=True, labels=DEFAULT_LABELS, where=found[0].condition)
        next_step = advise("Only labels can show how far the failure modes overlap.", audit)
        return cls(
            rate=None,
            low=low,
            high=high,
            basis="each_mode",
            modes={e.mode: ModeRate(judge=e.judge, **_ends(EstimateResult.of(e))) for e in found},
            population=found[0].population,
            next_step=next_step,
        ).described(
            [
                "Estimate for every failure mode",
                f"  {ANY_FAILURE}: no single rate, but within {span(low, high)}",
                *(f"    {one.mode}: {rate_or_unknown(one)}" for one in found),
                "  It is at least the rate of the commonest mode, and at most the sum of them all.",
                prefixed("Next: ", next_step),
            ]
        )


def _ends(found: object) -> dict[str, float | None]:
    return {name: getattr(found, name, None) for name in ("rate", "low", "high")}
