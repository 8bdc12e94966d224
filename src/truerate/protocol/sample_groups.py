"""What the groups in a judged sample do to its range."""

from truerate import sql
from truerate.project import Project
from truerate.stats.shares import design_effect
from truerate.store.tables.traces import Sample
from truerate.store.tables.verdicts import Run


def sample_design_effect(project: Project, sample: Sample, run: Run) -> float:
    groups = project.store.tuples(
        sql.query("flags_by_group"), run_id=run.run_id, sample_id=sample.sample_id
    )
    return design_effect((size, flagged) for size, flagged, _ in groups)
