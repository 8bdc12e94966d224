"""The tasks of an audit."""

from truerate.audits import Audit, drawing
from truerate.judges import JudgeVersion, Limits, Run
from truerate.project_folder import ProjectFolder
from truerate.samples import Sample
from truerate.tasks.cluster import calling
from truerate.tasks.options import task
from truerate.validation import judge_any_version


@task
def find_judged_sample(
    project: ProjectFolder, judge: str, version: JudgeVersion
) -> tuple[Sample, Run]:
    return drawing.latest_judged_sample(project, judge, version)


@task
def judge_for_audit(
    project: ProjectFolder, judge: str, version: JudgeVersion, sample: Sample, limits: Limits | None
) -> Run:
    with calling(project, judge, limits) as options:
        return judge_any_version(project, judge, version, sample, options)


@task
def draw_audit(
    project: ProjectFolder, judge: str, sample: Sample, verdicts: Run, labels: int
) -> Audit:
    return drawing.draw_audit(project, judge, sample, verdicts, labels)
