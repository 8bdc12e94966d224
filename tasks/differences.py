"""The tasks that compare two values of a field."""

from truerate.estimates import Question, Sides, judge_sides, sample_sides
from truerate.judges import Limits
from truerate.project_folder import ProjectFolder
from truerate.tasks.cluster import calling
from truerate.tasks.options import task


@task
def sample_both_sides(project: ProjectFolder, asked: Question, source: str | None) -> Sides:
    return sample_sides(project, asked, source)


@task
def judge_both_sides(
    project: ProjectFolder, sides: Sides, labels: int | None, limits: Limits | None
) -> Sides:
    return judge_sides(
        project, sides, labels, lambda: calling(project, sides.question.judge, limits)
    )
