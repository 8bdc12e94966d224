"""The owner's page for inviting reviewers, and for ending their links."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from truerate.app.api.team import Invited
from truerate.app.studio.rendering import go_to, page
from truerate.app.studio.workspace import Visit, Visiting

router = APIRouter(prefix="/team")

Name = Annotated[str, Form()]


@router.get("")
def team_page(visit: Visiting) -> Response:
    return _page(visit, None)


@router.post("")
def invite(visit: Visiting, name: Name = "") -> Response:
    """There is no redirect, since nothing keeps the link."""
    return _page(visit, visit.project.invite(name, url=visit.workspace.url))


@router.post("/revoke")
def revoke(visit: Visiting, name: Name) -> Response:
    visit.notify(*visit.project.revoke(name).lines)
    return go_to("/team")


@router.post("/overlap")
def set_overlap(visit: Visiting, percent: Annotated[float, Form()]) -> Response:
    visit.workspace.roster.set_overlap(round(percent / 100, 6))
    visit.notify("Saved.")
    return go_to("/team")


def _page(visit: Visit, invited: Invited | None) -> Response:
    return page(
        visit,
        "team.html",
        team=visit.project.team(),
        invited=invited,
        agreement=dict(visit.workspace.roster.agreement()),
        only_here=visit.request.app.state.address.only_this_machine,
    )
