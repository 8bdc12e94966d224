"""Labelling, one trace at a time. Nothing here reads a verdict.

Invited reviewers reach these pages. Their template is given no settings, counts or runs.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, Response
from pydantic import BaseModel, ConfigDict

from truerate.app.api.labels import BLIND_QUEUES, Labelling, NotAnswerable
from truerate.app.api.wording import Queue
from truerate.app.studio.links import link
from truerate.app.studio.rendering import fragment, go_to, page
from truerate.app.studio.workspace import Visit, Visiting

router = APIRouter(prefix="/label")

Tab = Literal["new", "recheck", "conflicts", "audit", "reserve"]


@dataclass(frozen=True)
class OpenQueue:
    """The queue that an address names."""

    tab: Tab
    session: Labelling

    def link(self, action: str = "", **query: object) -> str:
        return link(f"/label{action}", tab=self.tab, mode=self.session.mode, **query)


def _queue(visit: Visiting, tab: Tab | None = None, mode: str | None = None) -> OpenQueue:
    if tab is None:
        # Weekly labels are worth most while they are fresh.
        tab = "audit" if visit.invited and _session(visit, "audit", mode).to_go() else "new"
    if not mode and tab in ("recheck", "conflicts"):
        mode = next(iter(_session(visit, tab, None).waiting_in(Queue(tab))), None)
    return OpenQueue(tab, _session(visit, tab, mode))


def _session(visit: Visit, tab: Tab, mode: str | None) -> Labelling:
    modes, invited = visit.project.settings.modes, visit.invited
    every_mode = not mode and tab in BLIND_QUEUES and len(modes) > 1
    mode = None if every_mode else mode or next(iter(modes), None)
    # The reserve fills from the new queue. The library decides where a label goes.
    queue = Queue.NEW if tab == "reserve" else Queue(tab)
    if invited and tab not in BLIND_QUEUES:
        raise NotAnswerable("Only the project's owner can open that queue.")
    if invited:
        opened = visit.workspace.roster.queue_of(invited, mode, queue)
    elif every_mode and queue == Queue.NEW:
        opened = visit.project.label(every_mode=True, reviewer=visit.reviewer)
    else:
        opened = visit.project.label(mode, queue=queue, reviewer=visit.reviewer)
    key = (opened.invited, opened.reviewer, tab, opened.mode)
    return visit.workspace.sessions.setdefault(key, opened)


InQueue = Annotated[OpenQueue, Depends(_queue)]


class Answer(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    question: str
    # `keep` saves a trace that was gone back to as the form now stands.
    answer: Literal["pass", "fail", "marked", "good", "skip", "keep"]
    failing: list[str] = []
    why: str = ""
    close_call: bool = False
    for_tuning: bool = False
    # The place to show next, in place of the queue's front.
    then: int | None = None


@router.get("")
def label_page(visit: Visiting, queue: InQueue, at: int | None = None) -> Response:
    session, went_back = queue.session, at is not None
    progress = {} if visit.invited else session.progress()
    closed = queue.tab == "reserve" and not any(one.reserve for one in progress.values())
    question = session.back_to(at) if at is not None else None if closed else session.next()
    at_the_end, settings = not (question or closed), visit.project.settings
    for_anyone = {
        "invited": bool(visit.invited),
        "reviewer": session.reviewer,
        "queue": queue,
        "question": question,
        "went_back": went_back,
        "closed": closed,
        "modes": list(settings.modes),
        "user_word": settings.project.user_word,
        "audit_to_go": _session(visit, "audit", None).to_go(),
        "skipped": at_the_end and session.still_skipped(),
        "with_others": at_the_end and session.to_go(),
    }
    if visit.invited:
        return fragment("label.html", **for_anyone, notice=visit.take_notice(), waiting={})
    waiting = {tab: session.waiting_in(tab) for tab in (Queue.RECHECK, Queue.CONFLICTS)}
    return page(visit, "label.html", **for_anyone, progress=progress, waiting=waiting)


@router.post("")
def answer(visit: Visiting, queue: InQueue, form: Annotated[Answer, Form()]) -> Response:
    session, question = queue.session, queue.session.shown(form.question)
    if form.answer == "skip":
        session.skip(question)
        return go_to(queue.link())
    if form.answer == "marked" and not form.failing:
        raise NotAnswerable("Mark each failure that you see, or choose No failure.")
    if form.answer == "good" and form.failing:
        raise NotAnswerable("A failure is marked. Clear it first, or save it.")
    # The box is shown to the owner, for the modes whose test is spent.
    progress = session.progress() if form.for_tuning and not visit.invited else {}
    session.for_tuning = [mode for mode, one in progress.items() if one.reserve]
    details: dict[str, Any] = {"why": form.why, "close_call": form.close_call}
    if form.answer == "keep":
        session.amend(question, fail=None if session.mode else form.failing, **details)
    else:
        # Every definition was on the page, so no pass is merely implied.
        fail = form.failing if form.answer == "marked" else form.answer == "fail"
        session.answer(question, fail=fail, **details)
    visit.workspace.settle_soon(session)
    return go_to(queue.link(at=form.then))


@router.post("/undo")
def undo(visit: Visiting, queue: InQueue) -> Response:
    question = queue.session.undo()
    visit.workspace.settle_soon(queue.session)
    before = (
        "Your earlier answer counts again." if question.given else "The label no longer counts."
    )
    visit.notify(f"Undone. {before}")
    return go_to(queue.link(at=question.place))


@router.post("/unskip")
def unskip(queue: InQueue) -> Response:
    queue.session.unskip()
    return go_to(queue.link())


@router.post("/reviewer")
def rename(visit: Visiting, queue: InQueue, reviewer: Annotated[str, Form()] = "") -> Response:
    visit.workspace.reviewer = visit.workspace.roster.rename_owner(reviewer)
    queue.session.leave()
    return go_to(queue.link())


@router.post("/fresh")
def fresh(visit: Visiting, queue: InQueue) -> Response:
    visit.project.fresh(queue.session.mode)
    visit.notify("The reserve is now a sealed test set. The spent test joined tuning.")
    return go_to("/")
