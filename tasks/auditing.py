"""The stages of an audit."""

from truerate.audits import drawing
from truerate.audits import judged_samples as samples
from truerate.judges import JudgeVersion, Limits, Run
from truerate.project_folder import ProjectFolder
from truerate.samples import Sample
from truerate.tasks.cluster import calling
from truerate.tasks.stage import stage
from truerate.validation import judge_any_version

find_judged_sample = stage(samples.latest_judged_sample)
draw_audit = stage(drawing.draw_audit)


@stage
def judge_sample(
    project: ProjectFolder, judge: str, version: JudgeVersion, sample: Sample, limits: Limits | None
) -> Run:
    with calling(project, judge, limits) as options:
        return judge_any_version(project, judge, version, sample, options)
