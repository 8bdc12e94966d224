"""Each judge's state and next step."""

from fastapi import APIRouter, Response

from truerate.app.studio.rendering import page
from truerate.app.studio.workspace import Visiting
from truerate.errors import TruerateError

router = APIRouter()


@router.get("/")
def overview(visit: Visiting) -> Response:
    project, working, broken = visit.project, [], {}
    for judge in map(project.view, project.settings.judges):
        try:
            working.append((judge, judge.status()))
        except TruerateError as stop:
            broken[judge.name] = stop
    return page(
        visit, "overview.html", working=working, broken=broken, traces=project.count_traces()
    )
