"""Watching the job that runs now, and feeding it answers by copy and paste."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from truerate.app.api.wording import counted
from truerate.app.studio.jobs import Job, Phase
from truerate.app.studio.rendering import go_to, page
from truerate.app.studio.workspace import Visit, Visiting
from truerate.errors import BadInput

router = APIRouter(prefix="/run")


@router.get("")
def run_page(visit: Visiting) -> Response:
    project, job = visit.project, visit.workspace.jobs.latest
    if job is None:
        return go_to("/")
    # Read once: the job's thread can change it while the page is drawn.
    phase = job.phase
    if phase == Phase.DONE and (to := job.page_of(job.result) if job.page_of else job.destination):
        visit.workspace.notify(f"{job.title} is finished.", *job.notes)
        return go_to(to)
    job.explained = phase == Phase.STOPPED
    can_resume = job.explained and job.can_resume
    is_judge = job.judge in project.settings.judges
    by_hand = can_resume and is_judge and project.view(job.judge).is_pasted()
    pasting = project.paste(job.judge) if by_hand else None
    return page(
        visit,
        "run.html",
        run=job,
        judge=job.judge,
        phase=phase,
        can_resume=can_resume,
        prompt=pasting if pasting and pasting.prompt else None,
    )


@router.post("/stop")
def stop(visit: Visiting) -> Response:
    _latest(visit).stopping = True
    return go_to("/run")


@router.post("/again")
def again(visit: Visiting) -> Response:
    job = _latest(visit)
    if job.phase == Phase.STOPPED:
        visit.workspace.jobs.again(job)
    return go_to("/run")


@router.post("/dismiss")
def dismiss(visit: Visiting) -> Response:
    destination = _latest(visit).destination
    visit.workspace.jobs.forget_stopped()
    return go_to(destination)


@router.post("/paste")
def paste(visit: Visiting, answer: Annotated[str, Form()] = "") -> Response:
    project, job = visit.project, _latest(visit)
    if not answer.strip():
        raise BadInput("Paste the assistant's whole reply into the box first.")
    pasted = project.paste(job.judge, reply=answer)
    if not pasted.waiting:
        visit.workspace.jobs.again(job)
        return go_to("/run")
    left_out = f" It left out {pasted.missing}, which come again." if pasted.missing else ""
    visit.workspace.notify(
        f"Kept the answers for {counted(pasted.answered or 0, 'trace')}.{left_out}"
    )
    return go_to("/run")


def _latest(visit: Visit) -> Job:
    if visit.workspace.jobs.latest is None:
        raise BadInput("Nothing has been started in this studio yet.")
    return visit.workspace.jobs.latest
