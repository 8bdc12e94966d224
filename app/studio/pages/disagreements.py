"""Reading where the judge and the reviewers differ, and acting on each."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Response

from truerate.app.studio.rendering import go_to, judge_page, page
from truerate.app.studio.workspace import Visiting
from truerate.judges import current_version, fields_to_show
from truerate.labels import NewLabel, Picked, labels_that_count, load_members
from truerate.projects import record_and_settle
from truerate.validation import (
    CAUSE_MEANINGS,
    Cause,
    FinalTest,
    Round,
    causes_of,
    chosen_round,
    find_disagreements,
    finished_test,
    record_cause,
    remedy,
    rounds_of,
    validation_of,
)
from truerate.values import PassFail

router = APIRouter(prefix="/judges/{judge}/disagreements")


@dataclass(frozen=True)
class Source:
    """The round, or the finished final test, that an address names."""

    judge: str
    rounds: list[Round]
    test: FinalTest | None
    measured: Round | FinalTest | None

    def link(self, action: str = "", **query: object) -> str:
        which = {"round": self.measured.number} if isinstance(self.measured, Round) else {"test": 1}
        return judge_page(self.judge, f"disagreements{action}", **which, **query)


def _source(
    visit: Visiting,
    judge: str,
    number: Annotated[int | None, Query(alias="round")] = None,
    test: bool = False,
) -> Source:
    project = visit.project
    finished = validation_of(project, judge, current_version(project, judge)).final_test
    rounds = rounds_of(project, judge)
    if test:
        return Source(judge, rounds, finished, finished_test(project, judge))
    return Source(judge, rounds, finished, chosen_round(project, judge, number) if rounds else None)


From = Annotated[Source, Depends(_source)]


@router.get("")
def disagreements_page(
    visit: Visiting, source: From, at: int = 0, trace: str | None = None
) -> Response:
    project, measured = visit.project, source.measured
    mode = project.judge(source.judge).mode
    found = find_disagreements(project, measured) if measured else []
    at = next((place for place, one in enumerate(found) if one.trace.id == trace), at)
    at = max(min(at, len(found) - 1), 0)
    shown = found[at] if found else None
    causes = causes_of(project, source.judge)
    cause = causes.get(shown.trace.id) if shown else None
    said = labels_that_count(project, mode, shown.trace.id) if shown else []
    return page(
        visit,
        "disagreements.html",
        source=source,
        found=found,
        at=at,
        shown=shown,
        causes=causes,
        meanings=CAUSE_MEANINGS,
        remedy=remedy(project, source.judge, cause) if cause else None,
        reviewers=[one.reviewer for one in said],
        fields=fields_to_show(project, mode),
    )


@router.post("/cause")
def give_cause(
    visit: Visiting, source: From, trace: str, cause: Annotated[Cause, Form()]
) -> Response:
    project, judge = visit.project, source.judge
    measured = source.measured or chosen_round(project, judge)
    record_cause(project, judge, measured, trace, cause, visit.workspace.reviewer)
    return go_to(source.link(trace=trace))


@router.post("/relabel")
def relabel(
    visit: Visiting,
    source: From,
    trace: str,
    at: int,
    label: Annotated[PassFail, Form()],
    why: Annotated[str, Form()] = "",
    overrule: Annotated[bool, Form()] = False,
) -> Response:
    project, mode = visit.project, visit.project.judge(source.judge).mode
    new = NewLabel(
        mode=mode,
        trace_id=trace,
        label=label,
        reviewer=visit.workspace.reviewer,
        reason=why.strip() or None,
        picked=Picked.BY_HAND,
        verdict_seen=True,
        resolves=overrule,
    )
    record_and_settle(project, [new])
    visit.workspace.settle_soon()
    visit.workspace.notice = f"Your label for {trace} is now {label}."
    if load_members(project, mode).by_id[trace].conflict:
        visit.workspace.notice = (
            f"Reviewers are now tied on {trace}. Settle it under Label, Conflicts."
        )
    return go_to(source.link(at=at))
