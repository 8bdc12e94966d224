"""Reading where the judge and the reviewers differ, and acting on each."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Response

from truerate.app.api.wording import Cause
from truerate.app.studio.links import judge_page
from truerate.app.studio.rendering import go_to, page
from truerate.app.studio.workspace import Judge, Visiting
from truerate.steps import advise, step

router = APIRouter(prefix="/judges/{judge}/disagreements")


@dataclass
class Source:
    """The round, or the finished final test, that an address names."""

    judge: str
    round: int | None = None
    test: bool = False

    def link(self, action: str = "", **query: object) -> str:
        which = {"test": 1} if self.test else {"round": self.round}
        return judge_page(self.judge, f"disagreements{action}", **which, **query)


From = Annotated[Source, Depends()]


@router.get("")
def disagreements_page(
    visit: Visiting, view: Judge, source: From, at: int = 0, trace: str | None = None
) -> Response:
    review = view.review(source.round, source.test)
    # Its links must go on naming this round after another has run.
    source.round = getattr(review.measured, "number", None)
    at = next((place for place, one in enumerate(review.found) if one.trace.id == trace), at)
    at = max(min(at, len(review.found) - 1), 0)
    return page(
        visit,
        "disagreements.html",
        view=view,
        source=source,
        at=at,
        reviewer=visit.reviewer,
        **vars(review),
    )


@router.post("/cause")
def give_cause(
    visit: Visiting, source: From, trace: str, cause: Annotated[Cause, Form()]
) -> Response:
    visit.project.disagreements(
        source.judge,
        round=source.round,
        test=source.test,
        trace=trace,
        cause=cause,
        reviewer=visit.reviewer,
    )
    return go_to(source.link(trace=trace))


@router.post("/relabel")
def relabel(
    visit: Visiting,
    view: Judge,
    source: From,
    trace: str,
    label: Annotated[Literal["pass", "fail"], Form()],
    why: Annotated[str, Form()] = "",
    overrule: Annotated[bool, Form()] = False,
) -> Response:
    visit.project.label(
        view.mode,
        trace=trace,
        pass_=label == "pass",
        fail=label == "fail",
        why=why.strip(),
        resolve=overrule,
        reviewer=visit.reviewer,
    )
    visit.workspace.notify(f"Your label for {trace} is now {label}.")
    if view.label_progress().members.by_id[trace].conflict:
        settle = step("label", mode=view.mode, queue="conflicts").to("settle it")
        visit.workspace.notify(advise(f"Reviewers are now tied on {trace}.", settle))
    return go_to(source.link(trace=trace))


@router.post("/undo")
def undo(visit: Visiting, source: From, trace: str) -> Response:
    undone = visit.project.disagreements(source.judge, trace=trace, undo=True)
    visit.workspace.notify(*undone.lines)
    return go_to(source.link(trace=trace))
