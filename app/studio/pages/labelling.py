"""Labelling, one trace at a time. Nothing here reads a verdict."""

from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Response
from pydantic import BaseModel, ConfigDict

from truerate.app.api.labels import Labelling
from truerate.app.studio.links import link
from truerate.app.studio.rendering import go_to, page
from truerate.app.studio.workspace import Visiting
from truerate.errors import BadInput

router = APIRouter(prefix="/label")

Tab = Literal["new", "recheck", "conflicts", "audit", "reserve"]


@dataclass(frozen=True)
class OpenQueue:
    """The queue that an address names."""

    tab: Tab
    session: Labelling

    def link(self, action: str = "", **query: object) -> str:
        return link(f"/label{action}", tab=self.tab, mode=self.session.mode, **query)


def _queue(visit: Visiting, tab: Tab = "new", mode: str | None = None) -> OpenQueue:
    modes = visit.project.settings.modes
    every_mode = not mode and tab in ("new", "audit") and len(modes) > 1
    opened = visit.project.label(
        None if every_mode else mode or next(iter(modes), None),
        # The reserve fills from the new queue. The library decides where a label goes.
        queue=None if tab in ("new", "reserve") else tab,
        reviewer=visit.workspace.reviewer,
        every_mode=every_mode and tab == "new",
    )
    return OpenQueue(tab, visit.workspace.sessions.setdefault((tab, opened.mode), opened))


InQueue = Annotated[OpenQueue, Depends(_queue)]


class Answer(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    question: str
    answer: Literal["pass", "fail", "marked", "good", "skip"]
    failing: list[str] = []
    why: str = ""
    close_call: bool = False
    for_tuning: bool = False


@router.get("")
def label_page(visit: Visiting, queue: InQueue, at: int | None = None) -> Response:
    session = queue.session
    progress, waiting = session.progress(), session.waiting()
    closed = queue.tab == "reserve" and not any(one.reserve for one in progress.values())
    question = session.back_to(at) if at is not None else None if closed else session.next()
    return page(
        visit,
        "label.html",
        queue=queue,
        question=question,
        progress=progress,
        closed=closed,
        waiting=sum(map(Counter, waiting.values()), Counter[str]()),
        first_waiting={tab: mode for mode in reversed(waiting) for tab in +Counter(waiting[mode])}
        # One reading of an audit's trace serves every failure mode.
        | {"audit": None},
    )


@router.post("")
def answer(visit: Visiting, queue: InQueue, form: Annotated[Answer, Form()]) -> Response:
    session, question = queue.session, queue.session.shown(form.question)
    if form.answer == "skip":
        session.skip(question)
        return go_to(queue.link())
    if form.answer == "marked" and not form.failing:
        raise BadInput("Mark each failure that you see, or choose Good overall.")
    if form.answer == "good" and form.failing:
        raise BadInput("A failure is marked. Clear it first, or save it.")
    # The box is shown for the modes whose test is spent.
    progress = session.progress() if form.for_tuning else {}
    session.for_tuning = [mode for mode, one in progress.items() if one.reserve]
    if form.answer == "good":
        session.good_overall(question, why=form.why, close_call=form.close_call)
    else:
        fail = form.failing if form.answer == "marked" else form.answer == "fail"
        session.answer(question, fail=fail, why=form.why, close_call=form.close_call)
    visit.workspace.settle_soon(session)
    return go_to(queue.link())


@router.post("/undo")
def undo(visit: Visiting, queue: InQueue) -> Response:
    question = queue.session.undo()
    visit.workspace.settle_soon(queue.session)
    visit.workspace.notify("Undone. The label no longer counts.")
    return go_to(queue.link(at=question.place))


@router.post("/unskip")
def unskip(queue: InQueue) -> Response:
    queue.session.skipped.clear()
    return go_to(queue.link())


@router.post("/reviewer")
def rename(visit: Visiting, queue: InQueue, reviewer: Annotated[str, Form()] = "") -> Response:
    if not reviewer.strip():
        raise BadInput("Labels are kept with a reviewer's name, so type one.")
    if reviewer.strip() != visit.workspace.reviewer:
        visit.workspace.reviewer = reviewer.strip()
        # One reviewer must not see or undo another's answers.
        visit.workspace.sessions.clear()
    return go_to(queue.link())


@router.post("/fresh")
def fresh(visit: Visiting, queue: InQueue) -> Response:
    visit.project.fresh(queue.session.mode)
    visit.workspace.notify("The reserve is now a sealed test set. The spent test joined tuning.")
    return go_to("/")
