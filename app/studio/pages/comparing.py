"""Two rounds side by side."""

from fastapi import APIRouter, Response

from truerate.app.studio.rendering import page
from truerate.app.studio.workspace import Visiting
from truerate.validation import chosen_round, compare_rounds, rounds_of

router = APIRouter(prefix="/judges/{judge}")


@router.get("/compare")
def compare_page(visit: Visiting, judge: str, first: int, second: int) -> Response:
    project = visit.project
    before, after = (chosen_round(project, judge, number) for number in (first, second))
    return page(
        visit,
        "compare.html",
        found=compare_rounds(project, before, after),
        first=first,
        second=second,
        rounds=rounds_of(project, judge),
    )
