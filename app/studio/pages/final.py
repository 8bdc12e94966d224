"""The final test: sealed, spent once after a confirmation, then its outcome."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from truerate.app.studio.jobs import Job
from truerate.app.studio.links import judge_page
from truerate.app.studio.rendering import go_to, page
from truerate.app.studio.starting_jobs import start
from truerate.app.studio.workspace import Judge, Visiting

router = APIRouter(prefix="/judges/{judge}/final")


@router.get("")
def final_page(visit: Visiting, view: Judge, below_minimum: bool = False) -> Response:
    status, progress = view.status(), view.label_progress()
    return page(
        visit,
        "final.html",
        status=status,
        progress=progress,
        changes=view.changes_since_test(),
        tuned=view.round_of_this_version(),
        offer=None if progress.reserve else view.final_offer(below_minimum),
        below_minimum=below_minimum,
    )


@router.post("")
def run_final(
    visit: Visiting,
    view: Judge,
    offer: Annotated[str, Form()],
    confirmed: Annotated[bool, Form()] = False,
    below_minimum: Annotated[bool, Form()] = False,
) -> Response:
    project, judge = visit.project, view.name

    def work() -> None:
        # A job can be run again later, when the judge has changed.
        project.view(judge).refuse_unless_offered(offer)
        project.final(judge, yes=confirmed, below_minimum=below_minimum)

    def is_left() -> bool:
        return view.has_unfinished_test()

    here = judge_page(judge, "final")
    return start(visit, Job("The final test", judge, work, here, is_left=is_left))


@router.post("/abandon")
def abandon(visit: Visiting, judge: str) -> Response:
    released = visit.project.final(judge, abandon=True)
    visit.workspace.jobs.forget_stopped()
    visit.workspace.notify(*released.lines)
    return go_to(judge_page(judge, "final"))
