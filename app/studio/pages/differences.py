"""A against B: two periods, or two values of a field."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Response
from pydantic import Field

from truerate.app.api.differences import Difference
from truerate.app.studio.jobs import Job
from truerate.app.studio.links import judge_page
from truerate.app.studio.pages.production import SampleForm
from truerate.app.studio.rendering import page
from truerate.app.studio.starting_jobs import start, start_on_upload
from truerate.app.studio.uploads import names_of
from truerate.app.studio.workspace import Judge, Visiting
from truerate.steps import Advice, Line, step

router = APIRouter(prefix="/judges/{judge}/difference")

_ASKED = {"field", "before", "after", "pair_on", "labels"}


class DifferenceForm(SampleForm):
    field: str = ""
    before: str = ""
    after: str = ""
    pair_on: str = ""
    labels: int | None = Field(default=None, ge=1)


@router.get("")
def difference_page(visit: Visiting, view: Judge) -> Response:
    found = visit.project.differences(view.name)
    newest = {one.sides.question.subject: one for one in reversed(found)}
    compared = [
        (one, _next_step(one) if newest[one.sides.question.subject] is one else "") for one in found
    ]
    asked = {name: visit.request.query_params.get(name, "") for name in _ASKED}
    return page(visit, "difference.html", view=view, compared=compared, asked=asked)


@router.post("")
def compare(visit: Visiting, view: Judge, form: Annotated[DifferenceForm, Form()]) -> Response:
    asked = {name: value for name, value in form.model_dump(include=_ASKED).items() if value}
    if len(form.file) == 2 and asked.keys().isdisjoint({"field", "before", "after"}):
        before, after = names_of(form.file)
        asked |= {"field": "source_file", "before": before, "after": after}
    limits = form.limits if form.has_file else {}
    work = partial(visit.project.difference, view.name, **asked, **limits)
    job = Job("A comparison", view.name, work, judge_page(view.name, "difference"))
    return start_on_upload(visit, job, form.file) if form.has_file else start(visit, job)


def _next_step(found: Difference) -> Line:
    """An upload is gone by now. Asked with no file, a question goes to its newest samples."""
    if not isinstance(advice := found.next_step, Advice):
        return advice
    steps = (
        step(one.action, **{**one.arguments, "traces": None, "sample": None}).to(one.purpose or "")
        for one in advice.steps
        if one.action != "difference" or "labels" in one.arguments
    )
    return Advice(advice.text or "Labels can make this firmer.", tuple(steps))
