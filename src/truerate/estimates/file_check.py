"""The two numbers and the corrected rate, from labels and verdicts recorded elsewhere."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from truerate.errors import BadInput
from truerate.estimates.correction import (
    Corrected,
    Flags,
)
from truerate.estimates.descriptions import describe_rate
from truerate.estimates.file_rates import labelled_rows, rate_of_rows, with_unknown_rows
from truerate.estimates.file_slices import slices_of_file
from truerate.estimates.slice_descriptions import describe_slices
from truerate.estimates.slices import Slice
from truerate.labels import TEST_LABELS_A_CLASS, group_names
from truerate.traces import (
    MOST_SKIPPED,
    Faults,
    LabelOptions,
    ReadOptions,
    read_recorded,
)
from truerate.validation import (
    MOST_COMPARED,
    Agreement,
    Judged,
    against_the_bars,
    both_ways,
    few_failures_warning,
    measure_agreement,
    two_numbers,
)
from truerate.values import PassFail
from truerate.wording import counted, listed, percent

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
    slices: tuple[Slice, ...]


def check_file(
    source: str, options: ReadOptions, verdict: LabelOptions, by: Sequence[str] = ()
) -> Check:
    if options.labels and verdict.field in (options.labels.field, *options.labels.field.split(",")):
        raise BadInput(f"--label and --verdict both name {verdict.field!r}. They are two fields.")
    options = options.model_copy(update={"verdicts": verdict})
    with tempfile.TemporaryDirectory() as scratch:
        read = read_recorded(source, options, Path(scratch), MOST_COMPARED, by)
    groups = group_names([one for one in read.traces if one.group_id or one.turns is not None])
    judged = labelled_rows(read, groups)
    notes, skipped = list(read.notes), read.faults.skipped
    if read.faults.cut_off or skipped > MOST_SKIPPED * len(judged):
        raise _too_many_skipped(read.faults)
    _require_both_classes(source, judged)
    agreement = measure_agreement(judged)
    if skipped:
        agreement = _covering_skipped(agreement, judged, read.faults)
        notes.append("The ranges cover whatever the skipped rows held.")
    notes += filter(None, [few_failures_warning(agreement)])
    found = rate_of_rows(read, groups, judged, agreement)
    slices = slices_of_file(source, read, groups, by) if by else ()
    notes += found.notes
    return Check(agreement, found.flags, found.corrected, found.why, skipped, tuple(notes), slices)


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
    if found.slices:
        yield f"By {listed(list(found.slices[0].slice))}"
        yield from (f"  {line}" for line in describe_slices(found.slices))
        if any(one.why_no_rate == "too_few_labels" for one in found.slices):
            yield (
                f"  For a rate, label random rows of a slice until {TEST_LABELS_A_CLASS} fail and "
                f"{TEST_LABELS_A_CLASS} pass. In a project, an audit takes fewer labels."
            )
    yield CAVEAT


def _require_both_classes(source: str, judged: Sequence[Judged]) -> None:
    classes = Counter(one.label for one in judged)
    if not all(classes[label] for label in PassFail):
        ties = f", and {counted(classes[None], 'tie')}" if classes[None] else ""
        raise BadInput(
            f"{source} has {classes[PassFail.FAIL]:,} fail and {classes[PassFail.PASS]:,} pass "
            f"labels{ties}. The two numbers need some of each."
        )


def _covering_skipped(found: Agreement, judged: Sequence[Judged], faults: Faults) -> Agreement:
    unknown = with_unknown_rows([], faults.skipped)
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
