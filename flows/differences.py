"""Sampling and judging the two sides of a comparison."""

from pathlib import Path

from truerate.estimates import Question, Sides
from truerate.judges import Limits
from truerate.projects import open_project
from truerate.tasks.differences import judge_both_sides, sample_both_sides
from truerate.tasks.options import flow


@flow
def judge_two_sides(
    project_dir: str | Path,
    asked: Question,
    traces: str | None = None,
    labels: int | None = None,
    limits: Limits | None = None,
) -> Sides:
    """Sample each value of the field, and judge the sides that are not labelled already."""
    project = open_project(project_dir)
    return judge_both_sides(project, sample_both_sides(project, asked, traces), labels, limits)
