"""Traces that a test must not take, since verdicts picked others from among them."""

from truerate import sql
from truerate.project_folder import ProjectFolder


def left_over(project: ProjectFolder, mode: str) -> set[str]:
    """Traces that are still unlabelled only because a verdict picked others in their place."""
    store = project.store
    picks = "SELECT 1 FROM {stored.audits} UNION ALL SELECT 1 FROM {stored.sightings} LIMIT 1"
    suspects = "SELECT count(*) FROM {stored.labels} WHERE picked = 'suspect'"
    # Every label asks, and in most projects no verdict has picked anything.
    if not (store.value(picks) or store.value(suspects)):
        return set()
    picked = [row[0] for row in store.tuples(sql.query("picked_by_verdict"), mode=mode)]
    rows = store.tuples(sql.query("left_over"), mode=mode, seed=str(project.seed), picked=picked)
    labelled = "SELECT trace_id FROM {labels} WHERE mode = $mode AND NOT withdrawn"
    return {trace_id for (trace_id,) in {*rows}.difference(store.tuples(labelled, mode=mode))}
