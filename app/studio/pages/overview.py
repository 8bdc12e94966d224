"""Every judge's rate, state and next step, and a failure mode's judges side by side."""

from functools import partial

from fastapi import APIRouter, Response

from truerate.app.studio.jobs import Job
from truerate.app.studio.rendering import page
from truerate.app.studio.starting_jobs import start
from truerate.app.studio.workspace import Visiting

router = APIRouter()


@router.get("/")
def overview(visit: Visiting) -> Response:
    project = visit.project
    return page(
        visit,
        "overview.html",
        rows=project.overview(),
        any_failure=project.any_failure(),
        view_of=project.view,
        traces=project.count_traces(),
    )


@router.get("/modes/{mode}/judges")
def judges_page(visit: Visiting, mode: str) -> Response:
    return page(visit, "judges.html", table=visit.project.judge_table(mode))


@router.post("/modes/{mode}/judges")
def tune_the_rest(visit: Visiting, mode: str) -> Response:
    project = visit.project
    rounds = [partial(project.tune, judge) for judge in project.judge_table(mode).no_round]
    here = f"/modes/{mode}/judges"
    return start(
        visit, Job("A round for each judge", mode, lambda: [run() for run in rounds], here)
    )
