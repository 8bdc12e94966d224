"""Taking a next step that needs no form, such as running a monitor that is overdue."""

from functools import partial
from inspect import signature
from typing import Annotated

from fastapi import APIRouter, Depends, Response
from pydantic import TypeAdapter, ValidationError

from truerate.app.studio.jobs import Job
from truerate.app.studio.links import ONE_CLICK, is_one_click, judge_page
from truerate.app.studio.rendering import page
from truerate.app.studio.starting_jobs import start
from truerate.app.studio.workspace import Visiting
from truerate.errors import BadInput
from truerate.steps import Argument, Step

router = APIRouter(prefix="/step")


def _step(visit: Visiting, action: str, arguments: str = "{}") -> Step:
    unknown = BadInput("The studio cannot take the step that this address names.")
    try:
        step = Step(action, TypeAdapter(dict[str, Argument]).validate_json(arguments))
    except ValidationError:
        raise unknown from None
    if not is_one_click(step):
        raise unknown
    if not step.arguments.keys() <= signature(getattr(visit.project, action)).parameters.keys():
        raise unknown
    return step


Asked = Annotated[Step, Depends(_step)]


@router.get("")
def step_page(visit: Visiting, step: Asked) -> Response:
    title, effect = ONE_CLICK[step.action]
    return page(
        visit, "step.html", step=step, title=title, effect=effect, query=visit.request.url.query
    )


@router.post("")
def take_step(visit: Visiting, step: Asked) -> Response:
    judge = step.arguments.get("judge")
    subject = str(judge or step.arguments.get("monitor") or visit.project.root.name)
    work = partial(getattr(visit.project, step.action), **step.arguments)
    shown_at = _page_for(step)
    job = Job("The step", subject, work, shown_at or "/", page_of=lambda _: shown_at)
    return start(visit, job)


def _page_for(step: Step) -> str | None:
    """None for a result that no other page shows."""
    match step.action, step.arguments:
        case "difference", {"judge": str(judge)}:
            return judge_page(judge, "difference")
        case "audit", {"judge": str(judge), "by": by}:
            return judge_page(judge, "slices", by=by)
        case "audit", {"judge": str(judge)}:
            return judge_page(judge, "production")
        case "audit" | "backfill" | "monitor", _:
            return "/"
    return None
