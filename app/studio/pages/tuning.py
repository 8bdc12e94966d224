"""Editing a judge, running rounds, and following and comparing their two numbers."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from truerate.app.api.wording import JudgeForm, agreement_by_round
from truerate.app.studio.guard import is_at_this_machine
from truerate.app.studio.jobs import Job
from truerate.app.studio.links import judge_page
from truerate.app.studio.rendering import fragment, go_to, page
from truerate.app.studio.starting_jobs import start
from truerate.app.studio.workspace import Judge, Visiting
from truerate.errors import TruerateError

router = APIRouter(prefix="/judges/{judge}")


class Edits(JudgeForm):
    run: bool = False


@router.get("/tune")
def tune_page(visit: Visiting, view: Judge) -> Response:
    # The editor must open even for a broken prompt, since this is where it is mended.
    try:
        status, broken = view.status(), None
    except TruerateError as stop:
        status, broken = None, stop
    rounds = view.rounds_today()
    points = tuple((f"Round {one.number}", one.catches, one.agrees) for one in rounds)
    return page(
        visit,
        "tune.html",
        form=view.form(),
        status=status,
        broken=broken,
        rounds=rounds,
        relabelled=rounds[-1:] != view.rounds()[-1:],
        missing=None if rounds else view.missing_verdicts(),
        is_local=is_at_this_machine(visit.request),
        changes=view.changes_since_test(),
        move=view.next_move(rounds[-1]) if rounds else None,
        plot=agreement_by_round(points) if rounds else None,
    )


@router.get("/request")
def request_preview(visit: Visiting, judge: str) -> Response:
    try:
        text, stop = visit.project.tune(judge, dry_run=True).request, None
    except TruerateError as error:
        text, stop = None, error
    return fragment("_request.html", text=text, stop=stop)


@router.post("/tune")
def save(visit: Visiting, view: Judge, form: Annotated[Edits, Form()]) -> Response:
    workspace, here = visit.workspace, judge_page(view.name, "tune")
    if form.run:
        workspace.jobs.refuse_if_busy()
    if not is_at_this_machine(visit.request):
        form.api_base = view.form().api_base
    view.save(form)
    if not form.run:
        workspace.notify("Saved.")
        return go_to(here)
    work = partial(visit.project.tune, view.name)
    return start(visit, Job("A tuning round", view.name, work, here))


@router.post("/cut-off")
def move_cut_off(visit: Visiting, view: Judge, cut_off: Annotated[str, Form()]) -> Response:
    visit.workspace.jobs.refuse_if_busy()
    view.move_cut_off(cut_off)
    work = partial(visit.project.tune, view.name)
    return start(visit, Job("A tuning round", view.name, work, judge_page(view.name, "tune")))


@router.post("/restore")
def restore(visit: Visiting, judge: str, back: Literal["tune", "final"]) -> Response:
    visit.workspace.jobs.refuse_if_busy()
    if visit.project.tune(judge, restore=True).restored:
        visit.workspace.notify("Restored the tested version.")
    return go_to(judge_page(judge, back))


@router.get("/compare")
def compare_page(visit: Visiting, view: Judge, first: int, second: int) -> Response:
    found = view.compare_rounds(first, second)
    return page(
        visit, "compare.html", found=found, first=first, second=second, rounds=view.rounds()
    )
