"""The two numbers and the corrected rate, from labels and verdicts recorded elsewhere."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from truerate.errors import BadInput
from truerate.protocol.agreement import Judged, measure_agreement
from truerate.protocol.descriptions import against_the_bars, two_numbers
from truerate.protocol.error_rates import Corrected, Flags, corrected_by_test, effective_counts
from truerate.protocol.estimates import MOST_NO_VERDICTS
from truerate.protocol.outcomes import few_failures_warning
from truerate.stats.corrected import better_than_chance
from truerate.stats.shares import design_effect
from truerate.store.tables.measurements import Agreement
from truerate.traces.options import LabelOptions, ReadOptions
from truerate.tuning.recorded import Recorded, read_recorded
from truerate.values import PassFail
from truerate.wording import counted, percent, rate_with_range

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
    notes: tuple[str, ...]


def check_file(source: str, options: ReadOptions, verdict: LabelOptions) -> Check:
    if options.labels and options.labels.field == verdict.field:
        raise BadInput(f"--label and --verdict both name {verdict.field!r}. They are two fields.")
    with tempfile.TemporaryDirectory() as scratch:
        traces, notes = read_recorded(source, options, verdict, Path(scratch))
    labelled = [one for one in traces if one.labels]
    judged = [
        Judged(one.labels[0], one.verdict, f"group {one.group}" if one.group else str(place))
        for place, one in enumerate(labelled)
        if len(set(one.labels)) == 1
    ]
    if in_conflict := len(labelled) - len(judged):
        notes.append(f"Held out {counted(in_conflict, 'trace')} labelled both pass and fail.")
    classes = Counter(one.label for one in judged)
    if len(classes) < len(PassFail):
        raise BadInput(
            f"{source} has {classes[PassFail.FAIL]:,} fail and {classes[PassFail.PASS]:,} pass "
            "labels. The two numbers need some of each."
        )
    agreement, flags = measure_agreement(judged), _flags([t for t in traces if not t.labels])
    notes += filter(None, [few_failures_warning(agreement)])
    why = _why_no_rate(agreement, flags)
    corrected = None if why else corrected_by_test(agreement, flags)
    if corrected and corrected.contradiction:
        corrected, why = None, "no failure rate explains these rows' flags with those two numbers"
    return Check(agreement, flags, corrected, why, tuple(notes))


def describe_check(found: Check) -> Iterator[str]:
    agreement, flags = found.agreement, found.flags
    yield f"On {counted(agreement.failures + agreement.good, 'labelled row')}"
    lines = (*two_numbers(agreement), against_the_bars(agreement), *found.notes)
    yield from (f"  {line}" for line in lines)
    if flags.sampled:
        yield f"On {counted(flags.sampled, 'row')} with no label"
        if rate := found.corrected:
            yield f"  Likely true failure rate: {rate_with_range(rate.rate, rate.low, rate.high)}"
        else:
            yield f"  Likely true failure rate: unknown, because {found.why_no_rate}."
        raw = f"{flags.flagged:,} flagged, {percent(flags.flagged / flags.sampled)}"
        yield f"  The judge's raw rate, not corrected: {raw}"
        if flags.no_verdict:
            yield f"  No verdict: {counted(flags.no_verdict, 'row')}"
        yield "  It is the production rate only if these rows are a random sample of production."
    yield CAVEAT


def _flags(unlabelled: Sequence[Recorded]) -> Flags:
    groups = [one.group or place for place, one in enumerate(unlabelled)]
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
