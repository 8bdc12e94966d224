"""Labelling, one trace at a time. Nothing here reads a verdict."""

from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Response
from pydantic import BaseModel, ConfigDict

from truerate.app.studio.progress import progress_of, waiting_in_queues
from truerate.app.studio.rendering import go_to, link, page
from truerate.app.studio.sittings import Sitting, Step, Tab
from truerate.app.studio.workspace import Visiting
from truerate.errors import BadInput
from truerate.judges import fields_to_show
from truerate.labels import (
    FRESH_TRACES,
    LABELS_TO_AIM_FOR,
    LABELS_TO_TUNE,
    labels_that_count,
    start_fresh_test,
)
from truerate.traces import load_trace

router = APIRouter(prefix="/label")


@dataclass(frozen=True)
class Desk:
    """The queue that an address names. With no mode, one reading labels them all."""

    tab: Tab
    mode: str | None
    modes: tuple[str, ...]
    sitting: Sitting

    def link(self, action: str = "", **query: object) -> str:
        return link(f"/label{action}", tab=self.tab.value, mode=self.mode, **query)

    def step(self, place: int) -> Step:
        if not 0 <= place < len(self.sitting.steps):
            raise BadInput("The studio has not shown that trace. Open the Label page again.")
        return self.sitting.steps[place]


def _desk(visit: Visiting, tab: Tab = Tab.NEW, mode: str | None = None) -> Desk:
    project = visit.project
    modes = tuple(project.settings.modes)
    if mode or tab != Tab.NEW or len(modes) < 2:
        mode = project.mode_name(mode or next(iter(modes), None))
        modes = (mode,)
    return Desk(tab, mode, modes, visit.workspace.sittings.setdefault((tab, mode), Sitting(tab)))


AtDesk = Annotated[Desk, Depends(_desk)]


class Answer(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    at: int
    question: str
    answer: Literal["pass", "fail", "marked", "good", "skip"]
    failing: list[str] = []
    why: str = ""
    close_call: bool = False
    for_tuning: bool = False


@router.get("")
def label_page(visit: Visiting, desk: AtDesk, at: int | None = None) -> Response:
    project, sitting = visit.project, desk.sitting
    progress = {mode: progress_of(project, mode) for mode in desk.modes}
    closed = desk.tab == Tab.RESERVE and progress[desk.modes[0]].reserve is None
    if at is None and not closed:
        with visit.workspace.labelling:
            at = sitting.next_step(project, desk.modes)
    step = None if at is None else desk.step(at)
    trace = load_trace(project, step.queued.trace_id) if step else None
    fields = (
        name for mode in (step.modes if step else ()) for name in fields_to_show(project, mode)
    )
    in_conflict = trace and desk.tab == Tab.CONFLICTS
    waiting = {mode: waiting_in_queues(project, one.members) for mode, one in progress.items()}
    return page(
        visit,
        "label.html",
        desk=desk,
        at=at,
        step=step,
        trace=trace,
        question=step.question(project) if step else None,
        fields=list(dict.fromkeys(fields)),
        others=labels_that_count(project, desk.modes[0], trace.id) if trace and in_conflict else [],
        progress=progress,
        closed=closed,
        waiting=sum(waiting.values(), Counter()),
        first_waiting={tab: mode for mode in reversed(waiting) for tab in +waiting[mode]},
        to_tune=LABELS_TO_TUNE,
        aim=LABELS_TO_AIM_FOR,
        fresh_traces=FRESH_TRACES,
    )


@router.post("")
def answer(visit: Visiting, desk: AtDesk, form: Annotated[Answer, Form()]) -> Response:
    workspace, sitting, step = visit.workspace, desk.sitting, desk.step(form.at)
    if form.question != step.question(visit.project):
        raise BadInput(
            "The definition or the reviewer changed after this trace was shown, so nothing was "
            "saved. Reload the page."
        )
    if form.answer == "skip":
        sitting.skipped.add(step.queued.trace_id)
        return go_to(desk.link())
    marked = [mode for mode in step.modes if mode in form.failing]
    if form.answer == "marked" and not marked:
        raise BadInput("Mark each failure that you see, or choose Good overall.")
    if form.answer == "good" and marked:
        raise BadInput("A failure is marked. Clear it first, or save it.")
    failing = {"fail": step.modes, "marked": marked}.get(form.answer, ())
    labels = step.answered(
        visit.project,
        workspace.reviewer,
        failing,
        form.why,
        form.close_call,
        overall=form.answer == "good",
    )
    sitting.for_tuning = form.for_tuning
    if form.for_tuning:
        spent = [
            mode for mode in step.modes if progress_of(visit.project, mode).reserve is not None
        ]
        labels = [new.model_copy(update={"for_tuning": new.mode in spent}) for new in labels]
    with workspace.labelling:
        sitting.record(visit.project, form.at, labels)
        workspace.settle_soon()
    return go_to(desk.link())


@router.post("/undo")
def undo(visit: Visiting, desk: AtDesk) -> Response:
    with visit.workspace.labelling:
        if not desk.sitting.can_undo:
            raise BadInput("There is no label to undo in this queue.")
        place = desk.sitting.undo(visit.project)
        visit.workspace.settle_soon()
    visit.workspace.notice = "Undone. The label no longer counts."
    return go_to(desk.link(at=place))


@router.post("/unskip")
def unskip(desk: AtDesk) -> Response:
    desk.sitting.skipped.clear()
    return go_to(desk.link())


@router.post("/reviewer")
def rename(visit: Visiting, desk: AtDesk, reviewer: Annotated[str, Form()] = "") -> Response:
    if not reviewer.strip():
        raise BadInput("Labels are kept with a reviewer's name, so type one.")
    if reviewer.strip() != visit.workspace.reviewer:
        visit.workspace.reviewer = reviewer.strip()
        # One reviewer must not see or undo another's answers.
        visit.workspace.sittings.clear()
    return go_to(desk.link())


@router.post("/fresh")
def fresh(visit: Visiting, desk: AtDesk) -> Response:
    start_fresh_test(visit.project, desk.modes[0])
    visit.workspace.notice = "The reserve is now a sealed test set. The spent test joined tuning."
    return go_to("/")
