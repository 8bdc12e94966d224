"""The stages of an audit."""

from truerate.audits import drawing, samples
from truerate.judging.version import JudgeVersion
from truerate.project import Project
from truerate.protocol.runs import Limits
from truerate.store.tables.traces import Sample
from truerate.store.tables.verdicts import Run
from truerate.tasks.cluster import calling
from truerate.tasks.stage import stage

find_judged_sample = stage(samples.latest_judged_sample)
draw_audit = stage(drawing.draw_audit)


@stage
def judge_sample(
    project: Project, judge: str, version: JudgeVersion, sample: Sample, limits: Limits | None
) -> Run:
    with calling(project, judge, limits) as options:
        return samples.judge_any_version(project, judge, version, sample, options)
