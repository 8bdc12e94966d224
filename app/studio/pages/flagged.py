"""Reading production traces beside what the judge said of them."""

from fastapi import APIRouter, Response

from truerate.app.studio.pages.production import A_PAGE, PageNumber
from truerate.app.studio.rendering import page
from truerate.app.studio.workspace import Judge, Visiting

router = APIRouter(prefix="/judges/{judge}")

MOST_ERRORS = 100


@router.get("/flagged")
def flagged_page(
    visit: Visiting,
    view: Judge,
    estimate: str,
    number: PageNumber = 1,
    at: int = 0,
    where: str = "",
    read: bool = False,
) -> Response:
    found = view.flagged(estimate, where)
    total = len(found.matching)
    offset = min(number - 1, max(total - 1, 0) // A_PAGE) * A_PAGE
    # Showing a trace cannot be taken back, so the first that nobody has seen waits for a yes.
    unseen = 0 if read else found.unseen(A_PAGE, offset)
    shown = [] if unseen else found.show(A_PAGE, offset)
    return page(
        visit,
        "flagged.html",
        view=view,
        found=found,
        where=where,
        read=read,
        unseen=unseen,
        shown=shown,
        total=total,
        offset=offset,
        at=max(min(at, len(shown) - 1), 0),
        a_page=A_PAGE,
    )


@router.get("/audit-errors")
def audit_errors_page(visit: Visiting, view: Judge, at: int = 0) -> Response:
    shown = view.audit_errors(MOST_ERRORS)
    at = max(min(at, len(shown) - 1), 0)
    return page(visit, "audit_errors.html", view=view, shown=shown, at=at, most=MOST_ERRORS)
