"""A source's own counts, where every row was judged and only a sample of them is stored."""

from collections.abc import Hashable, Mapping
from math import sqrt
from typing import NamedTuple

from truerate.judges import Run
from truerate.project_folder import ProjectFolder
from truerate.samples.tables import CENSUSES, SLICE_CENSUSES, Census, Sample
from truerate.traces import OTHER, SliceKey
from truerate.values import digest

# A sample strays further than this from its source by chance once in 2,000 times.
STANDARD_ERRORS = 3.5


class Counts(NamedTuple):
    traces: int
    flagged: int
    no_verdict: int


def whole_counts(project: ProjectFolder, sample: Sample, run: Run) -> Census | None:
    """The counts over the sample's whole source, if they were taken and the run bears them out.

    They rest on fields alone. Where many rows are no trace, or are copies of a sealed one, they
    differ from what the traces that were read whole show, and those are right.
    """
    found = project.store.find(
        CENSUSES, "counted_at", sample_id=sample.sample_id, fingerprint=run.fingerprint
    )
    if not found or not run.traces:
        return None
    whole = found[-1]
    for everywhere, here in ((whole.flagged, run.flagged), (whole.no_verdict, run.no_verdict)):
        expected = everywhere / whole.traces * run.traces
        spread = sqrt(expected * (1 - everywhere / whole.traces))
        if abs(here - expected) > STANDARD_ERRORS * spread + 2:
            return None
    return whole


def whole_counts_by_slice(
    project: ProjectFolder,
    sample: Sample,
    run: Run,
    fields: tuple[str, ...],
    sampled: Mapping[SliceKey, int],
) -> dict[Hashable, Counts] | None:
    """Those of the slices that hold this many `sampled` traces, with all else under OTHER.

    None unless the count saw the sample's values, as it does not where they were redacted.
    """
    if (whole := whole_counts(project, sample, run)) is None:
        return None
    stored = project.store.find(
        SLICE_CENSUSES,
        "counted_at",
        sample_id=sample.sample_id,
        fingerprint=run.fingerprint,
        fields_hash=digest(fields),
    )
    held = {one.slice_hash: Counts(one.traces, one.flagged, one.no_verdict) for one in stored}
    found: dict[Hashable, Counts] = {}
    for key, size in sampled.items():
        found[key] = counts = held.get(digest(key), Counts(0, 0, 0))
        if counts.traces < size:
            return None
    total = Counts(whole.traces, whole.flagged, whole.no_verdict)
    rest = (
        everywhere - sum(named) for everywhere, *named in zip(total, *found.values(), strict=True)
    )
    found[OTHER] = Counts(*rest)
    return found if min(found[OTHER]) >= 0 else None
