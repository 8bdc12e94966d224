"""Editing a judge, running rounds, and following its two numbers."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Response

from truerate.app.studio.editing import JudgeForm
from truerate.app.studio.jobs import Job
from truerate.app.studio.rendering import fragment, go_to, judge_page, page, rounds_plot
from truerate.app.studio.workspace import Visiting
from truerate.errors import TruerateError
from truerate.flows import validation
from truerate.reports import judge_status
from truerate.validation import first_request, next_move, rounds_of

router = APIRouter(prefix="/judges/{judge}")


@router.get("/tune")
def tune_page(visit: Visiting, judge: str) -> Response:
    form = JudgeForm.of(visit.project, judge)
    # The editor must open even for a broken prompt, since this is where it is mended.
    try:
        status, broken = judge_status(visit.project, judge), None
    except TruerateError as stop:
        status, broken = None, stop
    rounds = status.rounds if status else rounds_of(visit.project, judge)
    points = tuple((f"Round {one.number}", one.catches, one.agrees) for one in rounds)
    return page(
        visit,
        "tune.html",
        form=form,
        status=status,
        broken=broken,
        rounds=rounds,
        move=next_move(visit.project, rounds[-1]) if rounds else None,
        plot=rounds_plot(points) if rounds else None,
    )


@router.get("/request")
def request_preview(visit: Visiting, judge: str) -> Response:
    try:
        return fragment("_request.html", text=first_request(visit.project, judge), stop=None)
    except TruerateError as stop:
        return fragment("_request.html", text=None, stop=stop)


@router.post("/tune")
def save(visit: Visiting, judge: str, form: Annotated[JudgeForm, Form()]) -> Response:
    workspace, here = visit.workspace, judge_page(judge, "tune")
    if form.run:
        workspace.jobs.refuse_if_busy()
    form.save(visit.project, judge)
    if not form.run:
        workspace.notice = "Saved."
        return go_to(here)
    work = partial(validation.tune, str(visit.project.root), judge)
    workspace.jobs.start(visit.project, Job("A tuning round", judge, work, here))
    return go_to("/run")
