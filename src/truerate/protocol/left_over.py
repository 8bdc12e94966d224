"""Traces that a test must not take, since verdicts picked others from among them."""

from truerate import sql
from truerate.project import Project
from truerate.store.tables.audits import AUDITS
from truerate.store.tables.labels import SIGHTINGS


def left_over(project: Project, mode: str) -> set[str]:
    """Traces that are still unlabelled only because a verdict picked others in their place."""
    store = project.store
    suspects = "SELECT count(*) FROM {stored.labels} WHERE picked = 'suspect'"
    # Every label asks, and in most projects no verdict has picked anything.
    if not (store.files(AUDITS) or store.files(SIGHTINGS) or store.value(suspects)):
        return set()
    picked = [row[0] for row in store.tuples(sql.query("picked_by_verdict"), mode=mode)]
    rows = store.tuples(sql.query("left_over"), mode=mode, seed=str(project.seed), picked=picked)
    labelled = "SELECT trace_id FROM {labels} WHERE mode = $mode AND NOT withdrawn"
    return {trace_id for (trace_id,) in {*rows}.difference(store.tuples(labelled, mode=mode))}
