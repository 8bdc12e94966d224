"""The true failure rate over time, new estimates, and the traces that the judge flagged."""

from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Response, UploadFile
from pydantic import BaseModel, Field

from truerate.app.api.wording import DEFAULT_SAMPLE_SIZE
from truerate.app.studio.jobs import Job
from truerate.app.studio.links import judge_page
from truerate.app.studio.rendering import fragment, page
from truerate.app.studio.starting_jobs import start, start_on_upload
from truerate.app.studio.workspace import Judge, Visiting
from truerate.errors import BadInput

router = APIRouter(prefix="/judges/{judge}")

A_PAGE = 12
PageNumber = Annotated[int, Query(alias="page", ge=1, le=10**6)]


class SampleForm(BaseModel):
    file: list[UploadFile] = []
    size: int = Field(default=DEFAULT_SAMPLE_SIZE, ge=1, le=10**9)
    max_cost: float | None = Field(default=None, ge=0, allow_inf_nan=False)

    @property
    def has_file(self) -> bool:
        return any(one.filename for one in self.file)

    @property
    def limits(self) -> dict[str, Any]:
        return {"sample": self.size, "max_cost": self.max_cost}


class EstimateForm(SampleForm):
    population: Literal["file", "unlabelled"] = "file"


@router.get("/production")
def production_page(
    visit: Visiting, view: Judge, number: PageNumber = 1, estimate: str | None = None
) -> Response:
    rates = view.rates()[::-1]
    costs = [one.cost for one in rates if one.cost is not None]
    return page(
        visit,
        "production.html",
        view=view,
        status=view.status(),
        chosen=view.estimate(estimate) if estimate else None,
        obstacle=view.obstacle_to_estimate(),
        trends=view.trends(),
        alerts=view.alerts(),
        a_page=A_PAGE,
        rates=rates[(number - 1) * A_PAGE : number * A_PAGE],
        number=number,
        more=len(rates) > number * A_PAGE,
        cost=sum(costs) if costs else None,
        unpriced=len(rates) - len(costs),
    )


@router.get("/trends")
def trends(view: Judge) -> Response:
    return fragment("_trends.html", trends=view.trends())


@router.post("/production")
def start_estimate(visit: Visiting, view: Judge, form: Annotated[EstimateForm, Form()]) -> Response:
    from_file = form.population == "file"
    if form.has_file and not from_file:
        raise BadInput(
            "You chose a file, and then asked for the unlabelled traces. "
            "Press “Estimate the rate” to use the file, or load this page again to clear it."
        )
    work = partial(visit.project.estimate, view.name, **form.limits)
    job = Job(
        "An estimate",
        view.name,
        work,
        judge_page(view.name, "production"),
        page_of=lambda found: judge_page(view.name, "production", estimate=found.estimate_id),
    )
    return start_on_upload(visit, job, form.file) if from_file else start(visit, job)


@router.post("/audit")
def start_audit(
    visit: Visiting,
    view: Judge,
    labels: Annotated[int, Form(ge=1)],
    estimate: Annotated[str | None, Form()] = None,
    file: UploadFile | None = None,
) -> Response:
    work = partial(visit.project.audit, view.name, labels=labels, estimate=estimate)
    shown_at = judge_page(view.name, "production", estimate=estimate) + "#audit"
    job = Job("The audit's draw", view.name, work, shown_at)
    return start_on_upload(visit, job, [file]) if file else start(visit, job)
