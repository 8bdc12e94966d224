"""A source's own counts, where every row was judged and only a sample of them is stored."""

from math import sqrt

from truerate.judges import Run
from truerate.project_folder import ProjectFolder
from truerate.samples.tables import CENSUSES, Census, Sample

# A sample strays further than this from its source by chance once in 2,000 times.
STANDARD_ERRORS = 3.5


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
