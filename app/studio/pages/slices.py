"""The failure rate for each value of a field."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Response

from truerate.app.studio.jobs import Job
from truerate.app.studio.links import judge_page
from truerate.app.studio.pages.production import SampleForm
from truerate.app.studio.rendering import go_to, page
from truerate.app.studio.starting_jobs import start_on_upload
from truerate.app.studio.workspace import Judge, Visiting
from truerate.errors import BadInput

router = APIRouter(prefix="/judges/{judge}/slices")


class SliceForm(SampleForm):
    by: str = ""


@router.get("")
def slices_page(visit: Visiting, view: Judge, by: str = "") -> Response:
    tables = visit.project.slices(view.name)
    asked = [name.strip() for name in by.split(",")]
    tables = tuple(sorted(tables, key=lambda one: list(one.by) != asked))
    return page(visit, "slices.html", view=view, tables=tables)


@router.post("")
def slice_traffic(visit: Visiting, view: Judge, form: Annotated[SliceForm, Form()]) -> Response:
    here = judge_page(view.name, "slices", by=form.by)
    if not form.by.strip():
        raise BadInput("“Slice by” is empty. Name a field of the traces.")
    if not form.has_file:
        view.slice_newest_sample(form.by)
        return go_to(here)
    work = partial(visit.project.estimate, view.name, by=form.by, **form.limits)
    return start_on_upload(visit, Job("An estimate", view.name, work, here), form.file)
