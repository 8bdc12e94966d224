"""The corrected rate of some recorded rows with no label, from the labelled ones among them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress, product
from typing import NamedTuple

from truerate.estimates.correction import (
    Corrected,
    Flags,
    corrected_by_test,
    too_many_no_verdicts,
    why_unusable,
)
from truerate.estimates.descriptions import describe_move
from truerate.estimates.repeated_traces import Repeat, corrected_with_repeats, notes_on
from truerate.estimates.tables import NoRate
from truerate.stats import Move, Traits, design_effect, mix_of, moved_kind
from truerate.traces import (
    Recorded,
    Recording,
)
from truerate.validation import (
    Agreement,
    Judged,
    majority,
    measure_agreement,
    traits_of,
)
from truerate.values import PassFail

_UNUSABLE = {
    "no_verdicts": "over 10% of the labelled rows have no verdict",
    "chance": "the judge cannot be told from chance",
}


class RowsRate(NamedTuple):
    flags: Flags
    corrected: Corrected | None = None
    # Why there is none, as a code and in words.
    no_rate: NoRate | None = None
    why: str | None = None
    notes: Sequence[str] = ()


def labelled_rows(read: Recording, groups: Mapping[str, str]) -> list[Judged]:
    return [
        Judged(
            majority(labels),
            one.verdict,
            groups.get(one.trace_id, one.trace_id),
            len(set(labels)) > 1,
        )
        for one in read.traces
        if (labels := read.labels.get(one.trace_id))
    ]


def with_unknown_rows(judged: Sequence[Judged], skipped: int) -> list[Judged]:
    """A skipped row may have held either label and either verdict, so it is a tie under each."""
    unknown = (Judged(None, said, f"skipped {row}") for row in range(skipped) for said in PassFail)
    return [*judged, *unknown]


def rate_of_rows(
    read: Recording, groups: Mapping[str, str], judged: Sequence[Judged], agreement: Agreement
) -> RowsRate:
    """`groups` leaves out the rows that nothing can tie to another."""
    unlabelled = [one for one in read.traces if one.trace_id not in read.labels]
    flags = _flags(unlabelled, groups)
    if not flags.sampled:
        return RowsRate(flags, why="every row has a label")
    if too_many_no_verdicts(flags.no_verdict, flags.sampled):
        return RowsRate(flags, None, "no_verdicts", "over 10% of these rows have no verdict")
    if unusable := why_unusable(agreement):
        return RowsRate(flags, None, unusable, _UNUSABLE[unusable])
    repeats = _repeats(read, unlabelled)
    notes = notes_on(repeats, flags.sampled)
    correct = partial(_covering_doubt, agreement, judged, read.faults.skipped)
    corrected = corrected_with_repeats(correct, flags, repeats)
    if corrected.contradiction:
        why = "no failure rate explains these rows' flags with those two numbers"
        return RowsRate(flags, None, corrected.contradiction, why, notes)
    if moved := _moved(read, groups, corrected, flags):
        why = (
            f"the mix has moved: {describe_move(moved, 'the labelled rows')}. The judge may err "
            "differently on them, so label a random sample of these rows"
        )
        return RowsRate(flags, None, "mix_moved", why, notes)
    return RowsRate(flags, corrected, notes=notes)


def _covering_doubt(
    agreement: Agreement, judged: Sequence[Judged], skipped: int, flags: Flags
) -> Corrected:
    """The rate's extremes come when all the ties that share a verdict fall the same way."""
    found = corrected_by_test(agreement, flags)
    if not (agreement.ties or skipped):
        return found
    rows = with_unknown_rows(judged, skipped)
    flags = replace(flags, no_verdict=flags.no_verdict + skipped, sampled=flags.sampled + skipped)
    ways = [found]
    for if_flagged, if_not in product(PassFail, repeat=2):
        settled = (
            one._replace(
                label=one.label or (if_flagged if one.verdict == PassFail.FAIL else if_not)
            )
            for one in rows
        )
        ways.append(corrected_by_test(measure_agreement(settled), flags))
    return replace(found, low=min(way.low for way in ways), high=max(way.high for way in ways))


def _repeats(read: Recording, unlabelled: Sequence[Recorded]) -> list[Repeat]:
    labels = defaultdict(set)
    for one in read.traces:
        if one.trace_id in read.labels:
            labels[one.copy_key or one.content_hash].add(majority(read.labels[one.trace_id]))
    copies = defaultdict(list)
    for one in unlabelled:
        if one.verdict and one.turns is not None:
            copies[one.verdict, one.copy_key or one.content_hash].append(one)
    agreed = {copy: said.pop() for copy, said in labels.items() if len(said) == 1}
    return [
        Repeat(verdict, f"at {same[0].where}", len(same), agreed.get(copy))
        for (verdict, copy), same in copies.items()
        if len(same) > 1
    ]


def _moved(
    read: Recording, groups: Mapping[str, str], found: Corrected, flags: Flags
) -> Move | None:
    labelled: dict[PassFail | None, list[Traits]] = defaultdict(list)
    flagged: list[Traits] = []
    rest: list[Traits] = []
    for one in read.traces:
        if trace := read.sampled.get(one.trace_id):
            traits = traits_of(trace, groups.get(one.trace_id, one.trace_id))
            if labels := read.labels.get(one.trace_id):
                labelled[majority(labels)].append(traits)
            else:
                (flagged if one.verdict == PassFail.FAIL else rest).append(traits)
    mix = mix_of(labelled[PassFail.FAIL], labelled[PassFail.PASS], labelled[None])
    ends = found.low, found.high
    return moved_kind(mix, flagged, rest, failure_rates=ends, design_effect=flags.design_effect)


def _flags(unlabelled: Sequence[Recorded], groups: Mapping[str, str]) -> Flags:
    said, effect = Counter(one.verdict for one in unlabelled), 1.0
    if groups:
        names = [groups.get(one.trace_id, one.trace_id) for one in unlabelled]
        flagged = Counter(compress(names, (one.verdict == PassFail.FAIL for one in unlabelled)))
        effect = design_effect(
            (size, flagged.get(name, 0)) for name, size in Counter(names).items()
        )
    return Flags(said[PassFail.FAIL], said[None], len(unlabelled), effect)
