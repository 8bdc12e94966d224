"""The true failure rate over time, new estimates, and the traces that the judge flagged."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response, UploadFile
from pydantic import BaseModel, Field

from truerate.app.studio.jobs import Job
from truerate.app.studio.rendering import fragment, go_to, judge_page, page
from truerate.app.studio.trends import trends_of
from truerate.app.studio.uploads import named_as_uploaded, saved_upload
from truerate.app.studio.workspace import Visit, Visiting
from truerate.audits import check_budget
from truerate.errors import BadInput, Refused
from truerate.estimates import ESTIMATES, estimates_of, final_test_for_estimate, show_flagged
from truerate.flows import auditing, estimation
from truerate.judges import Limits, current_version, fields_to_show
from truerate.monitors import alerts_of
from truerate.project_folder import ProjectFolder
from truerate.reports import judge_status
from truerate.samples import DEFAULT_SAMPLE_SIZE

router = APIRouter(prefix="/judges/{judge}")

A_PAGE = 12
PageNumber = Annotated[int, Query(alias="page", ge=1, le=10**6)]


class EstimateForm(BaseModel):
    population: Literal["file", "unlabelled"]
    file: UploadFile | None = None
    size: int = Field(default=DEFAULT_SAMPLE_SIZE, ge=1, le=10**9)
    max_cost: float | None = Field(default=None, ge=0, allow_inf_nan=False)


@router.get("/production")
def production_page(visit: Visiting, judge: str, number: PageNumber = 1) -> Response:
    project = visit.project
    status = judge_status(project, judge)
    estimates = estimates_of(project, judge)[::-1]
    # A sample that is estimated again with newer error rates is paid for once.
    paid = {one.run_id: one.cost for one in estimates}
    costs = [cost for cost in paid.values() if cost is not None]
    return page(
        visit,
        "production.html",
        status=status,
        obstacle=_obstacle(project, judge),
        trends=trends_of(project, judge),
        alerts=alerts_of(project, judge)[:A_PAGE],
        estimates=estimates[(number - 1) * A_PAGE : number * A_PAGE],
        number=number,
        more=len(estimates) > number * A_PAGE,
        cost=sum(costs) if costs else None,
        unpriced=len(paid) - len(costs),
        size=DEFAULT_SAMPLE_SIZE,
        audit_labels=auditing.DEFAULT_LABELS,
    )


@router.get("/trends")
def trends(visit: Visiting, judge: str) -> Response:
    return fragment("_trends.html", trends=trends_of(visit.project, judge))


@router.post("/production")
def start_estimate(visit: Visiting, judge: str, form: Annotated[EstimateForm, Form()]) -> Response:
    def work(source: str | None) -> object:
        limits = Limits(max_cost=form.max_cost)
        return estimation.estimate(str(visit.project.root), judge, source, form.size, limits)

    return _start(visit, "An estimate", judge, work, form.file, form.population == "file")


@router.post("/audit")
def start_audit(
    visit: Visiting, judge: str, labels: Annotated[int, Form()], file: UploadFile | None = None
) -> Response:
    check_budget(labels)
    work = partial(auditing.audit, str(visit.project.root), judge, labels)
    return _start(visit, "Drawing an audit", judge, work, file, file is not None)


def _start(
    visit: Visit,
    title: str,
    judge: str,
    work: Callable[[str | None], object],
    upload: UploadFile | None,
    from_file: bool,
) -> Response:
    project, jobs = visit.project, visit.workspace.jobs
    destination = judge_page(project.judge_name(judge), "production")
    if not from_file:
        jobs.start(project, Job(title, judge, partial(work, None), destination))
        return go_to("/run")
    with ExitStack() as holds:
        path = holds.enter_context(saved_upload(project, upload))
        on_file = named_as_uploaded(path)(partial(work, str(path)))
        jobs.refuse_if_busy()
        jobs.start(project, Job(title, judge, on_file, destination, holds.pop_all()))
    return go_to("/run")


@router.get("/flagged")
def flagged_page(
    visit: Visiting, judge: str, estimate: str, number: PageNumber = 1, at: int = 0
) -> Response:
    project = visit.project
    found = project.store.find(ESTIMATES, estimate_id=estimate, judge=project.judge_name(judge))
    if not found:
        raise BadInput(f"{judge} has no such estimate.")
    flagged, total = show_flagged(project, found[0], A_PAGE, (number - 1) * A_PAGE)
    return page(
        visit,
        "flagged.html",
        estimate=found[0],
        flagged=flagged,
        at=max(min(at, len(flagged) - 1), 0),
        number=number,
        first=(number - 1) * A_PAGE + 1,
        total=total,
        a_page=A_PAGE,
        fields=fields_to_show(project, found[0].mode),
    )


def _obstacle(project: ProjectFolder, judge: str) -> Refused | None:
    try:
        final_test_for_estimate(project, judge, current_version(project, judge))
    except Refused as refusal:
        return refusal
    return None
