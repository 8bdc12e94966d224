"""The two numbers and the corrected rate, from labels and verdicts recorded elsewhere."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path

from truerate.errors import BadInput
from truerate.estimates.correction import (
    Corrected,
    Flags,
    corrected_by_test,
    too_many_no_verdicts,
    why_unusable,
)
from truerate.estimates.descriptions import describe_move, describe_rate
from truerate.estimates.repeated_traces import Repeat, corrected_with_repeats, notes_on
from truerate.labels import group_names
from truerate.stats import Move, Traits, design_effect, mix_of, moved_kind
from truerate.traces import (
    MOST_SKIPPED,
    Faults,
    LabelOptions,
    ReadOptions,
    Recorded,
    Recording,
    read_recorded,
)
from truerate.validation import (
    MOST_COMPARED,
    Agreement,
    Judged,
    against_the_bars,
    both_ways,
    few_failures_warning,
    majority,
    measure_agreement,
    traits_of,
    two_numbers,
)
from truerate.values import PassFail
from truerate.wording import counted, percent

_UNUSABLE = {
    "no_verdicts": "over 10% of the labelled rows have no verdict",
    "chance": "the judge cannot be told from chance",
}
CAVEAT = (
    "truerate cannot know whether these labels were held out. If the judge was tuned on them, or "
    "its verdicts chose which traces to label, the numbers are too good and the rate is off."
)


@dataclass(frozen=True)
class Check:
    agreement: Agreement
    # Over the rows with no label.
    flags: Flags
    corrected: Corrected | None
    why_no_rate: str | None
    skipped: int
    notes: tuple[str, ...]


def check_file(source: str, options: ReadOptions, verdict: LabelOptions) -> Check:
    if options.labels and verdict.field in (options.labels.field, *options.labels.field.split(",")):
        raise BadInput(f"--label and --verdict both name {verdict.field!r}. They are two fields.")
    options = options.model_copy(update={"verdicts": verdict})
    with tempfile.TemporaryDirectory() as scratch:
        read = read_recorded(source, options, Path(scratch), MOST_COMPARED)
    groups = group_names(read.traces)
    judged = [
        Judged(majority(labels), one.verdict, groups[one.trace_id], len(set(labels)) > 1)
        for one in read.traces
        if (labels := read.labels.get(one.trace_id))
    ]
    notes, skipped = list(read.notes), read.faults.skipped
    if read.faults.cut_off or skipped > MOST_SKIPPED * len(judged):
        raise _too_many_skipped(read.faults)
    _require_both_classes(source, judged)
    agreement = measure_agreement(judged)
    if skipped:
        agreement = _covering_skipped(agreement, judged, read.faults)
        notes.append("The ranges cover whatever the skipped rows held.")
    notes += filter(None, [few_failures_warning(agreement)])
    unlabelled = [one for one in read.traces if one.trace_id not in read.labels]
    flags = _flags(unlabelled, groups)
    why, corrected = _why_no_rate(agreement, flags), None
    if not why:
        repeats = _repeats(read, unlabelled)
        notes += notes_on(repeats, flags.sampled)
        correct = partial(_covering_doubt, agreement, judged, skipped)
        corrected = corrected_with_repeats(correct, flags, repeats)
    if corrected and corrected.contradiction:
        corrected, why = None, "no failure rate explains these rows' flags with those two numbers"
    if corrected and (moved := _moved(read, groups, corrected, flags)):
        corrected = None
        why = (
            f"the mix has moved: {describe_move(moved, 'the labelled rows')}. The judge may err "
            "differently on them, so label a random sample of these rows"
        )
    return Check(agreement, flags, corrected, why, skipped, tuple(notes))


def describe_check(found: Check) -> Iterator[str]:
    agreement, flags = found.agreement, found.flags
    labelled = agreement.failures + agreement.good + agreement.ties
    yield f"On {counted(labelled, 'labelled row')}"
    lines = (*two_numbers(agreement), against_the_bars(agreement), *found.notes)
    yield from (f"  {line}" for line in lines)
    if flags.sampled:
        yield f"On {counted(int(flags.sampled), 'row')} with no label"
        if rate := found.corrected:
            yield f"  Likely true failure rate: {describe_rate(rate.rate, rate.low, rate.high)}"
        else:
            yield f"  Likely true failure rate: unknown, because {found.why_no_rate}."
        raw = f"{flags.flagged:,} flagged, {percent(flags.flagged / flags.sampled)}"
        yield f"  The judge's raw rate, not corrected: {raw}"
        if flags.no_verdict:
            yield f"  No verdict: {counted(int(flags.no_verdict), 'row')}"
        yield "  It is the production rate only if these rows are a random sample of production."
    yield CAVEAT


def _require_both_classes(source: str, judged: Sequence[Judged]) -> None:
    classes = Counter(one.label for one in judged)
    if not all(classes[label] for label in PassFail):
        ties = f", and {counted(classes[None], 'tie')}" if classes[None] else ""
        raise BadInput(
            f"{source} has {classes[PassFail.FAIL]:,} fail and {classes[PassFail.PASS]:,} pass "
            f"labels{ties}. The two numbers need some of each."
        )


def _unknown_rows(skipped: int) -> list[Judged]:
    """A skipped row may have held either label and either verdict, so it is a tie under each."""
    return [
        Judged(None, verdict, f"skipped {row}") for row in range(skipped) for verdict in PassFail
    ]


def _covering_skipped(found: Agreement, judged: Sequence[Judged], faults: Faults) -> Agreement:
    unknown = _unknown_rows(faults.skipped)
    for way in both_ways(unknown):
        if against_the_bars(measure_agreement([*judged, *way])) != against_the_bars(found):
            raise _too_many_skipped(faults)
    return measure_agreement([*judged, *unknown]).model_copy(update={"ties": found.ties})


def _too_many_skipped(faults: Faults) -> BadInput:
    rows = "The rows that are cut off" if faults.cut_off else counted(faults.skipped, "bad row")
    return BadInput(
        f"{rows} could change the conclusion, so there is no number. Mend the file, starting at "
        f"{faults.first_skipped}."
    )


def _covering_doubt(
    agreement: Agreement, judged: Sequence[Judged], skipped: int, flags: Flags
) -> Corrected:
    """The rate's extremes come when all the ties that share a verdict fall the same way."""
    found = corrected_by_test(agreement, flags)
    if not (agreement.ties or skipped):
        return found
    rows = [*judged, *_unknown_rows(skipped)]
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
            traits = traits_of(trace, groups[one.trace_id])
            if labels := read.labels.get(one.trace_id):
                labelled[majority(labels)].append(traits)
            else:
                (flagged if one.verdict == PassFail.FAIL else rest).append(traits)
    mix = mix_of(labelled[PassFail.FAIL], labelled[PassFail.PASS], labelled[None])
    ends = found.low, found.high
    return moved_kind(mix, flagged, rest, failure_rates=ends, design_effect=flags.design_effect)


def _flags(unlabelled: Sequence[Recorded], groups: Mapping[str, str]) -> Flags:
    sizes = Counter(groups[one.trace_id] for one in unlabelled)
    flagged = Counter(groups[one.trace_id] for one in unlabelled if one.verdict == PassFail.FAIL)
    effect = design_effect((size, flagged.get(group, 0)) for group, size in sizes.items())
    no_verdict = sum(one.verdict is None for one in unlabelled)
    return Flags(flagged.total(), no_verdict, len(unlabelled), effect)


def _why_no_rate(agreement: Agreement, flags: Flags) -> str | None:
    if not flags.sampled:
        return "every row has a label"
    if too_many_no_verdicts(flags.no_verdict, flags.sampled):
        return "over 10% of these rows have no verdict"
    return _UNUSABLE[why] if (why := why_unusable(agreement)) else None
