"""Unlabelled traces that must not enter a test, because a verdict passed over them.

An audit, the suspects queue and a list of flagged traces each pick traces by the judge's verdict,
and those never enter a test. What they leave is no longer a random sample. Say the judge flagged 10
failures of 100 traces and missed 2. Once the 10 are picked, a test made from the other 90 would
hold only the misses. So picking starts at the back of the random queue, and only the stretch that
it reached is set aside. The front, from which people label, is still random.
"""

from truerate import sql
from truerate.labels.summary import label_summary
from truerate.project_folder import ProjectFolder


def left_over(project: ProjectFolder, mode: str) -> set[str]:
    """Traces that are still unlabelled only because a verdict picked others in their place."""
    store, summary = project.store, label_summary(project, mode)
    # Every label asks, and in most projects no verdict has picked anything.
    if not (summary.picked_by_verdict or store.value("SELECT 1 FROM {stored.audits} LIMIT 1")):
        return set()
    picked = list(summary.picked_by_verdict)
    rows = store.tuples(sql.query("left_over"), mode=mode, seed=str(project.seed), picked=picked)
    return {row[0] for row in rows} - summary.labelled
