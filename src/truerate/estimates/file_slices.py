"""The slices of a file of labels and recorded verdicts, each measured by its own labelled rows."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence

from truerate.errors import BadInput
from truerate.estimates.file_rates import labelled_rows, rate_of_rows, with_unknown_rows
from truerate.estimates.part_rates import PartRate, counts_of, two_numbers_of
from truerate.estimates.slices import Slice, as_slices
from truerate.labels import TEST_LABELS_A_CLASS
from truerate.traces import (
    FEWEST_LABELLED,
    FEWEST_TRACES,
    OTHER,
    Recording,
    field_list,
    large_slices,
)
from truerate.validation import measure_agreement


def slices_of_file(
    source: str, read: Recording, groups: Mapping[str, str], by: Sequence[str]
) -> tuple[Slice, ...]:
    """A slice's traffic is its rows with no label, unless every row of the file has one."""
    sizes = Counter(one.slice for one in read.traces)
    for place, name in enumerate(by):
        if all(key[place] is None for key in sizes):
            raise BadInput(
                f"No row of {source} has a value in {name!r}, which was given as --by. Name a "
                "field that they have.",
                excerpt=field_list(read.fields),
            )
    has_traffic = any(one.trace_id not in read.labels for one in read.traces)
    named = large_slices(sizes, FEWEST_TRACES if has_traffic else FEWEST_LABELLED)
    parts, shown_as = defaultdict(list), {key: key for key in named}
    for one in read.traces:
        parts[shown_as.get(one.slice, OTHER)].append(one)
    found: dict[Hashable, PartRate] = {
        key: _measured(read._replace(traces=own), groups, has_traffic) for key, own in parts.items()
    }
    return as_slices(by, [*named, OTHER], len(sizes) - len(named), found)


def _measured(read: Recording, groups: Mapping[str, str], has_traffic: bool) -> PartRate:
    judged = labelled_rows(read, groups)
    traffic = [one for one in read.traces if not (has_traffic and one.trace_id in read.labels)]
    # A skipped row may have been in this slice.
    agreement = measure_agreement(with_unknown_rows(judged, read.faults.skipped))
    counts, shown = counts_of(one.verdict for one in traffic), two_numbers_of(agreement)
    if not (has_traffic and traffic):
        shown["basis"] = "labelled_rows"
    elif min(agreement.failures, agreement.good) < TEST_LABELS_A_CLASS:
        shown["why_no_rate"] = "too_few_labels"
    elif (found := rate_of_rows(read, groups, judged, agreement)).corrected:
        rate = found.corrected
        shown |= {"basis": "labelled_rows", "rate": rate.rate, "low": rate.low, "high": rate.high}
    else:
        shown["why_no_rate"] = found.no_rate
    return PartRate(len(traffic), counts, None, labels=len(judged), **shown)
