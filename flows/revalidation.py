"""After a judge is edited: a tuning round, set beside the last. It never runs a final test."""

from pathlib import Path

from truerate.flows.validation import tune
from truerate.monitors import needs_round, refuse_missing_store, within_daily_cap
from truerate.projects import open_project
from truerate.tasks.options import flow
from truerate.tasks.revalidation import compare_with_last_round
from truerate.validation import Round
from truerate.watching import watcher


@flow
def revalidate(project_dir: str | Path, judge: str | None = None) -> Round | None:
    """Run a tuning round if the judge has changed, and compare it with the last."""
    project = open_project(project_dir)
    judge = project.judge_name(judge)
    refuse_missing_store(project)
    with project.store.lock("on-save"):
        # Events can arrive together and out of order, so the files decide, as they are by now.
        project = open_project(project_dir)
        if not needs_round(project, judge):
            watcher().note(f"{judge} is the same as in its last round, so no round was run.")
            return None
        with within_daily_cap(project, judge) as limits:
            tuned = tune(project_dir, judge, limits)
    compare_with_last_round(project, tuned)
    return tuned
