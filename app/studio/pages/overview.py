"""Where each judge stands."""

from fastapi import APIRouter, Response

from truerate.app.studio.rendering import page
from truerate.app.studio.workspace import Visiting
from truerate.errors import TruerateError
from truerate.labels import LABELS_TO_TUNE, label_counts
from truerate.monitors import alerts_of
from truerate.project_folder import ProjectFolder
from truerate.reports import JudgeStatus, judge_status

router = APIRouter()


@router.get("/")
def overview(visit: Visiting) -> Response:
    project = visit.project
    statuses: dict[str, JudgeStatus] = {}
    broken: dict[str, TruerateError] = {}
    for judge in project.settings.judges:
        try:
            statuses[judge] = judge_status(project, judge)
        except TruerateError as stop:
            broken[judge] = stop
    return page(
        visit,
        "overview.html",
        statuses=statuses,
        broken=broken,
        alerts={j: [one for one in alerts_of(project, j) if not one.ended_at] for j in statuses},
        labels={judge: label_counts(status.members) for judge, status in statuses.items()},
        to_tune=LABELS_TO_TUNE,
        traces=count_traces(project),
    )


def count_traces(project: ProjectFolder) -> int:
    return int(project.store.value("SELECT count(*) FROM {stored.traces}"))
