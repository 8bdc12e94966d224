"""The part of a sample that no judge may see. It is sealed because it has labels, so they count.

Dropping it would bias the rate: one sealed trace can have thousands of copies in production.
"""

from truerate import sql
from truerate.project import Project
from truerate.stats.strata import Stratum
from truerate.store.tables.traces import SAMPLES


def sealed_part(project: Project, mode: str, sample_id: str, run_id: str, judged: int) -> Stratum:
    """Those of its traces whose reviewers differ count as skipped."""
    samples = project.store.find(SAMPLES)
    if any(one.sample_id == sample_id and one.size + one.left_out == judged for one in samples):
        return Stratum(0, 0, 0)
    ((size, labelled, failures),) = project.store.tuples(
        sql.query("unjudged_labels"), mode=mode, sample_id=sample_id, run_id=run_id
    )
    return Stratum(size, labelled, failures, skipped=size - labelled)
