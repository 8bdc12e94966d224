"""The true failure rate over time, new estimates, and the traces that the judge flagged."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response, UploadFile
from pydantic import BaseModel, Field

from truerate.app.api.wording import DEFAULT_SAMPLE_SIZE
from truerate.app.studio.jobs import Job
from truerate.app.studio.links import judge_page
from truerate.app.studio.rendering import fragment, go_to, page
from truerate.app.studio.uploads import named_as_uploaded, saved_upload
from truerate.app.studio.workspace import Judge, Visit, Visiting

router = APIRouter(prefix="/judges/{judge}")

A_PAGE = 12
PageNumber = Annotated[int, Query(alias="page", ge=1, le=10**6)]


class EstimateForm(BaseModel):
    population: Literal["file", "unlabelled"]
    file: UploadFile | None = None
    size: int = Field(default=DEFAULT_SAMPLE_SIZE, ge=1, le=10**9)
    max_cost: float | None = Field(default=None, ge=0, allow_inf_nan=False)


@router.get("/production")
def production_page(visit: Visiting, view: Judge, number: PageNumber = 1) -> Response:
    estimates = view.estimates()[::-1]
    # A sample that is estimated again with newer error rates is paid for once.
    paid = {one.run_id: one.cost for one in estimates}
    costs = [cost for cost in paid.values() if cost is not None]
    return page(
        visit,
        "production.html",
        status=view.status(),
        obstacle=view.obstacle_to_estimate(),
        trends=view.trends(),
        alerts=view.alerts()[:A_PAGE],
        estimates=estimates[(number - 1) * A_PAGE : number * A_PAGE],
        number=number,
        more=len(estimates) > number * A_PAGE,
        cost=sum(costs) if costs else None,
        unpriced=len(paid) - len(costs),
    )


@router.get("/trends")
def trends(view: Judge) -> Response:
    return fragment("_trends.html", trends=view.trends())


@router.post("/production")
def start_estimate(visit: Visiting, view: Judge, form: Annotated[EstimateForm, Form()]) -> Response:
    work = partial(visit.project.estimate, view.name, sample=form.size, max_cost=form.max_cost)
    return _start(visit, "An estimate", view.name, work, form.file, form.population == "file")


@router.post("/audit")
def start_audit(
    visit: Visiting, view: Judge, labels: Annotated[int, Form()], file: UploadFile | None = None
) -> Response:
    work = partial(visit.project.audit, view.name, labels=labels)
    return _start(visit, "Drawing an audit", view.name, work, file, file is not None)


def _start(
    visit: Visit,
    title: str,
    judge: str,
    work: Callable[..., object],
    upload: UploadFile | None,
    from_file: bool,
) -> Response:
    jobs = visit.workspace.jobs
    with ExitStack() as holds:
        if from_file:
            path = holds.enter_context(saved_upload(visit.project, upload))
            work = named_as_uploaded(path)(partial(work, traces=path))
        jobs.refuse_if_busy()
        jobs.start(Job(title, judge, work, judge_page(judge, "production"), holds.pop_all()))
    return go_to("/run")


@router.get("/flagged")
def flagged_page(
    visit: Visiting, view: Judge, estimate: str, number: PageNumber = 1, at: int = 0
) -> Response:
    found = view.flagged(estimate, A_PAGE, (number - 1) * A_PAGE)
    return page(
        visit,
        "flagged.html",
        estimate=found.estimate,
        flagged=found.shown,
        total=found.total,
        at=max(min(at, len(found.shown) - 1), 0),
        number=number,
        first=(number - 1) * A_PAGE + 1,
        a_page=A_PAGE,
        fields=view.fields(),
    )
