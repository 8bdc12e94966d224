"""Did it get worse? Two stretches of time, or two values of a field, under one judge version."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain, repeat

from truerate import sql
from truerate.errors import BadInput, Refused
from truerate.production.periods import JudgedSample
from truerate.project import Project
from truerate.protocol.audit_results import drift_since
from truerate.protocol.error_rates import effective_counts
from truerate.protocol.estimates import MOST_NO_VERDICTS, final_test_for_estimate
from truerate.protocol.versions import stored_version
from truerate.stats.corrected import contradicts_test
from truerate.stats.difference import rate_difference
from truerate.stats.shares import Share, design_effect, share
from truerate.store.tables.measurements import FinalTest
from truerate.values import Frozen
from truerate.wording import command, percent

MOST_SEALED = 0.02
ASSUMPTION = (
    "This assumes that the judge errs alike on both. If one side's traces are harder to judge, "
    "part of the difference is the judge's."
)


class Direction(StrEnum):
    WORSE = "worse"
    BETTER = "better"
    UNCLEAR = "unclear"


class Side(Frozen):
    name: str
    sampled: int
    flagged: int
    # Weighted by the traffic of each window.
    raw_rate: float
    no_verdict_rate: float
    effective_size: float

    def flags(self, no_verdict_flagged: bool = False) -> Share:
        rate = self.raw_rate + self.no_verdict_rate * no_verdict_flagged
        return share(min(rate, 1) * self.effective_size, self.effective_size)


@dataclass(frozen=True)
class Comparison:
    before: Side
    after: Side
    change: float
    low: float
    high: float
    test: FinalTest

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
    project: Project, judge: str, before: Sequence[JudgedSample], after: Sequence[JudgedSample]
) -> Comparison:
    names = [f"{side[0].start:%Y-%m-%d %H:%M} to {side[-1].end:%Y-%m-%d %H:%M} UTC"
             for side in (before, after)]  # fmt: skip
    sides = [names[0]] * len(before) + [names[1]] * len(after)
    groups = _groups(project, [*before, *after], sides, None)
    return _compare(project, judge, after[-1], groups, *names)


def compare_values(
    project: Project,
    judge: str,
    samples: Sequence[JudgedSample],
    field: str,
    before: str | None,
    after: str | None,
) -> Comparison:
    groups = _groups(project, samples, [None] * len(samples), field)
    values = list(dict.fromkeys(group.side for group in groups))
    if not values:
        raise BadInput(f"No sampled trace has a field {field!r}. Check its name (a.b.c nests).")
    known = f"Its values: {', '.join(value[:40] for value in values[:20])}"
    if before is None or after is None or before == after:
        raise BadInput(f"Name two values of {field} with --before and --after.", excerpt=known)
    for value in (before, after):
        if value not in values:
            raise BadInput(f"No sampled trace has {field} = {value!r}.", excerpt=known)
    return _compare(project, judge, samples[-1], groups, before, after)


def _groups(
    project: Project,
    samples: Sequence[JudgedSample],
    sides: Sequence[str | None],
    field: str | None,
) -> list[_Groups]:
    _refuse_many_sealed(project, samples)
    # JSON pointers, in which only ~ and / are special.
    pointer = "/" + (field or "").replace("~", "~0").replace("/", "~1")
    return project.store.rows(
        _Groups,
        sql.query("flags_by_side"),
        sample_ids=[sample.sample_id for sample in samples],
        run_ids=[sample.run_id for sample in samples],
        weights=[sample.weight for sample in samples],
        sides=list(sides),
        field=field,
        flat=pointer,
        nested=pointer.replace(".", "/"),
    )


def _compare(
    project: Project, judge: str, newest: JudgedSample, groups: Sequence[_Groups], *names: str
) -> Comparison:
    test = final_test_for_estimate(project, judge, stored_version(project, newest.fingerprint))
    if drift_since(project, test):
        raise Refused(
            "drifted",
            f"An audit showed that {judge} no longer errs as it did in its final test, which is "
            "what turns a difference in flags into one in failures. Audit both sides, or give it "
            f"a fresh test. For the next step, run: {command('status')}",
        )
    before, after = (_side(name, groups) for name in names)
    for which, side in (("before", before), ("after", after)):
        _refuse_unfit(which, side, test)
    # As in an estimate, the range covers no verdicts counted either way.
    found, other = (
        rate_difference(
            before.flags(way), after.flags(way), **effective_counts(test, no_verdict_flagged=way)
        )
        for way in (False, True)
    )
    low, high = min(found.low, other.low), max(found.high, other.high)
    return Comparison(before, after, found.change, low, high, test)


def _refuse_many_sealed(project: Project, samples: Sequence[JudgedSample]) -> None:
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
            f"counts them by their labels. To see those, run: {command('sql', 'FROM estimates')}",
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


def _refuse_unfit(which: str, side: Side, test: FinalTest) -> None:
    if side.no_verdict_rate > MOST_NO_VERDICTS + 1e-9:
        raise Refused(
            "too_many_no_verdicts",
            f"The judge gave no verdict on {percent(side.no_verdict_rate)} of the --{which} side. "
            "Over 10%, a difference would rest on guesses. The `verdicts` view has the reasons.",
        )
    flags = side.flags()
    if contradicts_test(**effective_counts(test), flagged=flags.count, sampled=flags.total):
        raise Refused(
            "contradicts_test",
            f"The judge flagged {percent(side.raw_rate)} of the --{which} side, which no failure "
            "rate explains given its final test. It errs differently on those traces, so test it "
            "on labels drawn from them.",
        )
