"""The task of an audit for every failure mode."""

from truerate.audits import AnyAudit
from truerate.audits.any_mode import drawing
from truerate.judges import Run
from truerate.project_folder import ProjectFolder
from truerate.samples import Sample
from truerate.tasks.options import task


@task
def draw_any_audit(
    project: ProjectFolder, sample: Sample, verdicts: list[Run], labels: int
) -> AnyAudit:
    return drawing.draw_any_audit(project, sample, verdicts, labels)
