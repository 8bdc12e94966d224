"""Did it get worse? Two stretches of time, or two values of a field, under one judge version."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import chain, repeat
from typing import Any, Self

import orjson

from truerate import sql
from truerate.errors import BadInput, Refused
from truerate.estimates.correction import MOST_NO_VERDICTS, Flags
from truerate.estimates.descriptions import audit_step, describe_move, source_of
from truerate.estimates.error_rates import ErrorRates, Traffic
from truerate.estimates.records import (
    current_error_rates,
    final_test_for_estimate,
)
from truerate.estimates.repeated_traces import COMMON, with_flags_changed
from truerate.estimates.tables import Estimate
from truerate.judges import stored_version
from truerate.project_folder import ProjectFolder
from truerate.samples import sample_group_names
from truerate.stats import design_effect
from truerate.steps import step
from truerate.values import Frozen
from truerate.wording import percent

MOST_SEALED = 0.02
ASSUMPTION = (
    "This assumes that the judge errs alike on both. If one side's traces are harder to judge, "
    "part of the difference is the judge's."
)


class Direction(StrEnum):
    WORSE = "worse"
    BETTER = "better"
    UNCLEAR = "unclear"


@dataclass(frozen=True)
class JudgedSample:
    sample_id: str
    run_id: str
    fingerprint: str
    # How many of its population each sampled trace stands for.
    weight: float
    start: datetime
    end: datetime

    @classmethod
    def of(cls, estimate: Estimate) -> Self:
        weight = estimate.population_size / estimate.sampled
        at = estimate.estimated_at
        return cls(estimate.sample_id, estimate.run_id, estimate.fingerprint, weight, at, at)


class Side(Frozen):
    name: str
    sampled: int
    flagged: int
    # Weighted by the traffic of each window.
    raw_rate: float
    no_verdict_rate: float
    effective_size: float

    @property
    def flags(self) -> Flags:
        size = self.effective_size
        return Flags(self.raw_rate * size, self.no_verdict_rate * size, size, design_effect=1)

    def flags_moved(self, share: float) -> Flags:
        return with_flags_changed(self.flags, share * self.effective_size)


@dataclass(frozen=True)
class RateDifference:
    before: Side
    after: Side
    change: float
    low: float
    high: float
    rates: ErrorRates

    @property
    def direction(self) -> Direction:
        if self.low > 0:
            return Direction.WORSE
        return Direction.BETTER if self.high < 0 else Direction.UNCLEAR


class _Groups(Frozen):
    side: str
    size: int
    flags: int
    groups: int
    weight: float
    squared_weight: float
    flagged_weight: float
    no_verdict_weight: float


def compare_periods(
    project: ProjectFolder,
    judge: str,
    before: Sequence[JudgedSample],
    after: Sequence[JudgedSample],
) -> RateDifference:
    names = [f"{side[0].start:%Y-%m-%d %H:%M} to {side[-1].end:%Y-%m-%d %H:%M} UTC"
             for side in (before, after)]  # fmt: skip
    sides = [names[0]] * len(before) + [names[1]] * len(after)
    traces = _side_traces(project, [*before, *after], sides, None)
    groups = _groups(project, traces)
    first, second = (_side(name, groups) for name in names)
    _error_rates(project, judge, "the --before side", before, first)
    rates = _error_rates(project, judge, "the --after side", after, second)
    return _compare(rates, first, second, _in_doubt(project, judge, traces, *names))


def compare_values(
    project: ProjectFolder,
    judge: str,
    samples: Sequence[JudgedSample],
    field: str,
    before: str | None,
    after: str | None,
) -> RateDifference:
    traces = _side_traces(project, samples, [None] * len(samples), field)
    groups = _groups(project, traces)
    values = list(dict.fromkeys(group.side for group in groups))
    if not values:
        raise BadInput(f"No sampled trace has a field {field!r}. Check its name (a.b.c nests).")
    known = f"Its values: {', '.join(value[:40] for value in values[:20])}"
    if before is None or after is None or before == after:
        raise BadInput(f"Name two values of {field} with --before and --after.", excerpt=known)
    for value in (before, after):
        if value not in values:
            raise BadInput(f"No sampled trace has {field} = {value!r}.", excerpt=known)
    # Each side is one value by design, so it is the samples as a whole that must fit.
    whole = _side(field, [group.model_copy(update={"side": field}) for group in groups])
    rates = _error_rates(project, judge, "these traces", samples, whole)
    in_doubt = _in_doubt(project, judge, traces, before, after)
    return _compare(rates, _side(before, groups), _side(after, groups), in_doubt)


def _side_traces(
    project: ProjectFolder,
    samples: Sequence[JudgedSample],
    sides: Sequence[str | None],
    field: str | None,
) -> dict[str, Any]:
    """The parameters of side_traces.sql."""
    _refuse_many_sealed(project, samples)
    # JSON pointers, in which only ~ and / are special.
    pointer = "/" + (field or "").replace("~", "~0").replace("/", "~1")
    sample_ids = [sample.sample_id for sample in samples]
    names = sample_group_names(project, sample_ids)
    return {
        "sample_ids": sample_ids,
        "run_ids": [sample.run_id for sample in samples],
        "weights": [sample.weight for sample in samples],
        "sides": list(sides),
        "contents": orjson.dumps(list(names)).decode(),
        "groups": orjson.dumps(list(names.values())).decode(),
        "system_is_judged": project.system_is_judged,
        "field": field,
        "flat": pointer,
        "nested": pointer.replace(".", "/"),
    }


def _groups(project: ProjectFolder, traces: dict[str, Any]) -> list[_Groups]:
    query = sql.query("side_traces") + "\n" + sql.query("flags_by_side")
    return project.store.rows(_Groups, query, **traces)


def _in_doubt(
    project: ProjectFolder, judge: str, traces: dict[str, Any], before: str, after: str
) -> list[tuple[float, float]]:
    """A repeated trace has one verdict on both sides. If it is wrong, their shares move so far."""
    query = sql.query("side_traces") + "\n" + sql.query("repeats_by_side")
    mode = project.judge(judge).mode
    return project.store.tuples(
        query, mode=mode, common=COMMON, before=before, after=after, **traces
    )


def _error_rates(
    project: ProjectFolder, judge: str, what: str, samples: Sequence[JudgedSample], side: Side
) -> ErrorRates:
    """Those that an estimate of these samples would use."""
    test = final_test_for_estimate(project, judge, stored_version(project, samples[-1].fingerprint))
    traffic = Traffic(samples, side.flags)
    rates = current_error_rates(project, judge, test.mode, test.fingerprint, test, traffic)
    if rates.moved:
        raise Refused(
            "mix_moved",
            f"The mix of traffic in {what} has moved: "
            f"{describe_move(rates.moved, source_of(rates.basis))}. The judge may err differently "
            f"on them, so a difference in flags could be its own.",
            audit_step(judge),
        )
    return rates


def _compare(
    rates: ErrorRates, before: Side, after: Side, in_doubt: Sequence[tuple[float, float]]
) -> RateDifference:
    for which, side in (("before", before), ("after", after)):
        _refuse_unfit(which, side, rates)
    ways = [
        rates.difference(before.flags_moved(first), after.flags_moved(second))
        for first, second in ((0, 0), *in_doubt)
    ]
    low, high = min(way.low for way in ways), max(way.high for way in ways)
    return RateDifference(before, after, ways[0].change, low, high, rates)


def _refuse_many_sealed(project: ProjectFolder, samples: Sequence[JudgedSample]) -> None:
    sealed = project.store.value(
        "SELECT sum(left_out) / sum(size + left_out) FROM {stored.samples} "
        "WHERE population = 'production' AND sample_id IN (SELECT unnest($ids::VARCHAR[]))",
        ids=[sample.sample_id for sample in samples],
    )
    if sealed and sealed > MOST_SEALED:
        raise Refused(
            "sample_sealed",
            f"{percent(sealed)} of these samples are copies of traces sealed for a test, which no "
            "judge may see, so a difference in flags would leave them out. Each sample's own rate "
            f"counts them by their labels.",
            step("sql", query="FROM estimates").to("see those"),
        )


def _side(name: str, groups: Sequence[_Groups]) -> Side:
    own = [group for group in groups if group.side == name]
    weight = sum(group.weight for group in own)
    effect = design_effect(chain.from_iterable(repeat((g.size, g.flags), g.groups) for g in own))
    return Side(
        name=name,
        sampled=sum(group.size * group.groups for group in own),
        flagged=sum(group.flags * group.groups for group in own),
        raw_rate=sum(group.flagged_weight for group in own) / weight,
        no_verdict_rate=sum(group.no_verdict_weight for group in own) / weight,
        # Kish: unequal weights are worth fewer traces.
        effective_size=weight**2 / sum(group.squared_weight for group in own) / effect,
    )


def _refuse_unfit(which: str, side: Side, rates: ErrorRates) -> None:
    if side.no_verdict_rate > MOST_NO_VERDICTS + 1e-9:
        raise Refused(
            "too_many_no_verdicts",
            f"The judge gave no verdict on {percent(side.no_verdict_rate)} of the --{which} side. "
            "Over 10%, a difference would rest on guesses. The `verdicts` view has the reasons.",
        )
    if rates.correct(side.flags).contradiction:
        raise Refused(
            "contradicts_test",
            f"The judge flagged {percent(side.raw_rate)} of the --{which} side, which no failure "
            f"rate explains given {source_of(rates.basis)}. It errs differently on those traces, "
            "so test it on labels drawn from them.",
        )
