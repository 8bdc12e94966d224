"""The two numbers and the corrected rate, from labels and verdicts recorded elsewhere."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from truerate.errors import BadInput
from truerate.estimates.correction import Corrected, Flags, corrected_by_test, effective_counts
from truerate.estimates.descriptions import describe_move, describe_rate
from truerate.estimates.recorded_rows import Recorded, read_recorded
from truerate.estimates.records import MOST_NO_VERDICTS
from truerate.stats import Move, Traits, better_than_chance, design_effect, mix_of, moved_kind
from truerate.traces import MOST_SKIPPED, Faults, LabelOptions, ReadOptions
from truerate.validation import (
    Agreement,
    Judged,
    against_the_bars,
    both_ways,
    few_failures_warning,
    majority,
    measure_agreement,
    two_numbers,
)
from truerate.values import PassFail
from truerate.wording import counted, percent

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
    if options.labels and options.labels.field == verdict.field:
        raise BadInput(f"--label and --verdict both name {verdict.field!r}. They are two fields.")
    with tempfile.TemporaryDirectory() as scratch:
        read = read_recorded(source, options, verdict, Path(scratch))
    judged = [
        Judged(majority(one.labels), one.verdict, one.group, len(set(one.labels)) > 1)
        for one in read.traces
        if one.labels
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
    flags = _flags([one for one in read.traces if not one.labels])
    why = _why_no_rate(agreement, flags)
    corrected = None if why else corrected_by_test(agreement, flags)
    if corrected and corrected.contradiction:
        corrected, why = None, "no failure rate explains these rows' flags with those two numbers"
    if corrected and (agreement.ties or skipped):
        corrected = _covering_doubt(corrected, judged, flags, skipped)
    if corrected and (moved := _moved(read.traces, corrected, flags)):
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
    found: Corrected, judged: Sequence[Judged], flags: Flags, skipped: int
) -> Corrected:
    """The rate's extremes come when all the ties that share a verdict fall the same way."""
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


def _moved(traces: Sequence[Recorded], found: Corrected, flags: Flags) -> Move | None:
    labelled: dict[PassFail | None, list[Traits]] = defaultdict(list)
    flagged: list[Traits] = []
    rest: list[Traits] = []
    for one in traces:
        if one.traits and one.labels:
            labelled[majority(one.labels)].append(one.traits)
        elif one.traits:
            (flagged if one.verdict == PassFail.FAIL else rest).append(one.traits)
    mix = mix_of(labelled[PassFail.FAIL], labelled[PassFail.PASS], labelled[None])
    ends = found.low, found.high
    return moved_kind(mix, flagged, rest, failure_rates=ends, design_effect=flags.design_effect)


def _flags(unlabelled: Sequence[Recorded]) -> Flags:
    groups = [one.group for one in unlabelled]
    flagged = Counter(
        group for group, one in zip(groups, unlabelled, strict=True) if one.verdict == PassFail.FAIL
    )
    effect = design_effect((size, flagged.get(group, 0)) for group, size in Counter(groups).items())
    no_verdict = sum(one.verdict is None for one in unlabelled)
    return Flags(flagged.total(), no_verdict, len(unlabelled), effect)


def _why_no_rate(agreement: Agreement, flags: Flags) -> str | None:
    if not flags.sampled:
        return "every row has a label"
    if flags.no_verdict > MOST_NO_VERDICTS * flags.sampled:
        return "over 10% of these rows have no verdict"
    if agreement.no_verdict > MOST_NO_VERDICTS * (agreement.failures + agreement.good):
        return "over 10% of the labelled rows have no verdict"
    if not better_than_chance(**effective_counts(agreement)):
        return "the judge cannot be told from chance"
    return None
