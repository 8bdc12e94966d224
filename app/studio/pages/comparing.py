"""Two rounds side by side."""

from fastapi import APIRouter, Response

from truerate.app.studio.rendering import page
from truerate.app.studio.workspace import Judge, Visiting

router = APIRouter(prefix="/judges/{judge}")


@router.get("/compare")
def compare_page(visit: Visiting, view: Judge, first: int, second: int) -> Response:
    found = view.compare_rounds(first, second)
    return page(
        visit, "compare.html", found=found, first=first, second=second, rounds=view.rounds()
    )
