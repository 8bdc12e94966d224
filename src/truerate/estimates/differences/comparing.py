"""The rule that picks what each side rests on, and the difference that follows."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from truerate.errors import Refused
from truerate.estimates.differences.audit_results import (
    Progress,
    progress_of,
    rates_of_drawn_pairs,
    rates_of_labelled_pairs,
)
from truerate.estimates.differences.corrected import (
    REFUTED,
    are_in_order,
    borrowed_errors,
    corrected_side,
    difference_if_alike,
    rate_from_own_errors,
)
from truerate.estimates.differences.own_labels import Measured, rate_from_own_labels
from truerate.estimates.differences.question import Sides
from truerate.estimates.differences.side_traces import (
    SideTrace,
    flags_of,
    pairs_of,
    traces_of_sides,
)
from truerate.estimates.differences.tables import Direction, SideBasis
from truerate.estimates.error_rates import ErrorRates
from truerate.judges import is_redefined, stored_version
from truerate.project_folder import ProjectFolder
from truerate.stats import LABELS_FOR_A_SLICE, Difference, difference_between
from truerate.validation import FinalTest, Outcome, validation_of
from truerate.values import Frozen, PassFail, now

ASSUMPTION = (
    "This assumes that the judge errs alike on both. If one side's traces are harder to judge, "
    "part of the difference is the judge's."
)
_OWN_ERRORS = (
    "This assumes that the judge errs on each side as it did on that side's labelled traces."
)
_NO_ASSUMPTION = "This assumes nothing about the judge."
_Traces = Sequence[Sequence[SideTrace]]


class Side(Frozen):
    name: str
    # Its true failure rate. Where that is not known, the range is 0 to 1.
    rate: float | None
    low: float
    high: float
    basis: SideBasis
    labels: int
    sampled: int
    flagged: int
    # Weighted by the traffic of each window. None for a side that no judge read.
    raw_rate: float | None
    no_verdict_rate: float | None
    effective_size: float | None


class RateDifference(Frozen):
    difference_id: str
    judge: str
    sides: Sides
    before: Side
    after: Side
    # In the true failure rate, with its range: 0.02 is two points higher on the second side.
    change: float | None
    low: float
    high: float
    direction: Direction
    assumption: str
    # The less firm of the two sides'.
    basis: SideBasis
    # Of the judge's final test, if it has one.
    outcome: Outcome | None
    below_minimum_allowed: bool
    # Whether the sides are one system before and after.
    in_order: bool
    # Where labels leave the direction open: the difference if the judge errs alike on both sides.
    if_alike: Difference | None
    pairs: int | None
    # Of its own audit. A trace that was passed over is both skipped and still to label.
    drawn: int
    labelled: int
    skipped: int
    to_label: int
    not_blind: int
    # The failure mode's definition has been edited since the sides were judged.
    redefined: bool = False
    compared_at: datetime


def compare_sides(project: ProjectFolder, sides: Sides) -> RateDifference:
    """It only reads: every sample has been judged, or is labelled."""
    traces, progress = traces_of_sides(project, sides), progress_of(project, sides)
    in_order = are_in_order(sides, traces)
    paired = _paired(traces, progress) if sides.question.pair_on else None
    measured, found = paired or _apart(project, sides, traces, progress, in_order)
    basis = max((one.basis for one in measured), key=list(SideBasis).index)
    is_known = basis != SideBasis.NONE
    direction = _direction(found) if is_known else Direction.UNCLEAR
    if_alike, test = None, _test_of(project, sides)
    if direction == Direction.UNCLEAR and test and all(map(flags_of, traces)):
        with suppress(Refused):
            if not all(one.basis.is_borrowed for one in measured):
                rates = borrowed_errors(project, sides, traces, (0, 1))
                if_alike = difference_if_alike(rates, traces)
    before, after = map(_side, sides.names, traces, measured)
    return RateDifference(
        difference_id=sides.difference_id,
        judge=sides.question.judge,
        sides=sides,
        before=before,
        after=after,
        change=found.change if is_known else None,
        low=found.low,
        high=found.high,
        direction=direction,
        assumption=_assumption(basis),
        basis=basis,
        outcome=test.outcome if test else None,
        below_minimum_allowed=bool(test and test.below_minimum_allowed),
        in_order=in_order,
        if_alike=if_alike,
        pairs=len(pairs_of(traces)) if sides.question.pair_on else None,
        drawn=progress.drawn,
        labelled=progress.labelled,
        skipped=progress.skipped,
        to_label=progress.to_label,
        not_blind=progress.not_blind,
        redefined=_is_redefined(project, sides),
        compared_at=now(),
    )


def _is_redefined(project: ProjectFolder, sides: Sides) -> bool:
    mode = project.judge(sides.question.judge).mode
    versions = {one.fingerprint for side in sides.samples for one in side}
    return any(is_redefined(project, mode, one) for one in versions if one)


def _paired(traces: _Traces, progress: Progress) -> tuple[list[Measured], Difference] | None:
    choices = []
    if rates := rates_of_labelled_pairs(traces):
        counts = [sum(one.label is not None for one in side) for side in traces]
        choices.append((rates, SideBasis.ALL_LABELLED, counts))
    if rates := rates_of_drawn_pairs(traces, progress):
        # A side that was labelled already has no draws, and counts in the other's pairs.
        counts = [progress.labels_of(at) or progress.labelled for at in (0, 1)]
        choices.append((rates, SideBasis.OWN_AUDIT, counts))
    if not choices:
        return None
    rates, basis, counts = min(choices, key=lambda c: c[0].difference.high - c[0].difference.low)
    measured = [Measured(rates.first, basis, counts[0]), Measured(rates.second, basis, counts[1])]
    return measured, rates.difference


def _apart(
    project: ProjectFolder, sides: Sides, traces: _Traces, progress: Progress, in_order: bool
) -> tuple[list[Measured], Difference]:
    """Own labels come first, then own error rates. Only sides in order may borrow any."""
    own, few = [], []
    for at, side in enumerate(traces):
        reached = [] if sides.question.pair_on else list(progress.reached[at])
        labelled = rate_from_own_labels(project, sides, at, side, reached)
        few.append(labelled)
        if labelled and (
            labelled.labels >= LABELS_FOR_A_SLICE or labelled.basis == SideBasis.ALL_LABELLED
        ):
            own.append(labelled)
        elif progress.drawn and not sides.question.pair_on:
            # Whoever drew an audit asked for an answer that does not trust the judge.
            own.append(labelled or REFUTED)
        else:
            own.append(rate_from_own_errors(project, sides, at, side, in_order))  # type: ignore[arg-type]
    rates: ErrorRates | None = None
    if in_order and (lacking := [at for at, one in enumerate(own) if one is None]):
        rates = borrowed_errors(project, sides, traces, lacking)
        for at in lacking:
            own[at] = corrected_side(rates, traces[at], SideBasis(rates.basis))
    measured = [_heeding(one or REFUTED, labelled) for one, labelled in zip(own, few, strict=True)]
    if rates and all(one.basis.is_borrowed for one in measured):
        return measured, difference_if_alike(rates, traces)
    return measured, difference_between(measured[0].rate, measured[1].rate)


def _heeding(corrected: Measured, labelled: Measured | None) -> Measured:
    """A few labels say little, but more than no rate, and more than one that they rule out."""
    if labelled is None:
        return corrected
    rules_out = not labelled.rate.low <= corrected.rate.rate <= labelled.rate.high
    return labelled if rules_out or corrected.basis == SideBasis.NONE else corrected


def _direction(found: Difference) -> Direction:
    if found.low > 0:
        return Direction.WORSE
    return Direction.BETTER if found.high < 0 else Direction.UNCLEAR


def _assumption(basis: SideBasis) -> str:
    if basis in (SideBasis.OWN_TEST, SideBasis.OWN_RECENT_AUDITS):
        return _OWN_ERRORS
    return ASSUMPTION if basis.is_borrowed else _NO_ASSUMPTION


def _test_of(project: ProjectFolder, sides: Sides) -> FinalTest | None:
    if (fingerprint := sides.after[-1].fingerprint or sides.before[-1].fingerprint) is None:
        return None
    version = stored_version(project, fingerprint)
    return validation_of(project, sides.question.judge, version).current_test


def _side(name: str, traces: Sequence[SideTrace], measured: Measured) -> Side:
    flags, traces = flags_of(traces), [one for one in traces if one.weight]
    return Side(
        name=name,
        rate=None if measured.basis == SideBasis.NONE else measured.rate.rate,
        low=measured.rate.low,
        high=measured.rate.high,
        basis=measured.basis,
        labels=measured.labels,
        sampled=sum(one.judged for one in traces) or len(traces),
        flagged=sum(one.verdict == PassFail.FAIL for one in traces),
        raw_rate=flags and flags.flagged / flags.sampled,
        no_verdict_rate=flags and flags.no_verdict / flags.sampled,
        effective_size=flags and flags.sampled,
    )
