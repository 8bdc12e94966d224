"""The final test: sealed, spent once after a confirmation, then its outcome."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from truerate.app.studio.jobs import Job
from truerate.app.studio.progress import progress_of
from truerate.app.studio.rendering import go_to, judge_page, page
from truerate.app.studio.workspace import Visiting
from truerate.errors import BadInput, Refused
from truerate.flows import validation
from truerate.judges import current_version
from truerate.labels import FRESH_TRACES
from truerate.project_folder import ProjectFolder
from truerate.projects import open_project
from truerate.reports import JudgeStatus, judge_status
from truerate.validation import abandon_final_test, round_of_version, spending_notice
from truerate.values import digest
from truerate.wording import command

router = APIRouter(prefix="/judges/{judge}/final")


@router.get("")
def final_page(visit: Visiting, judge: str, below_minimum: bool = False) -> Response:
    project = visit.project
    status = judge_status(project, judge)
    mode, test = status.members.mode, status.validation.final_test
    spends, obstacle = None, None
    if not status.standing.spent:
        try:
            spends = _notice(project, judge, below_minimum)
        except Refused as refusal:
            obstacle = refusal
    return page(
        visit,
        "final.html",
        status=status,
        test=test,
        tuned=round_of_version(project, mode, status.version.fingerprint),
        spends=spends,
        offer=_offer(status),
        obstacle=obstacle,
        below_minimum=below_minimum,
        progress=progress_of(project, mode) if status.standing.spent else None,
        fresh_traces=FRESH_TRACES,
    )


@router.post("")
def run_final(
    visit: Visiting,
    judge: str,
    offer: Annotated[str, Form()],
    confirmed: Annotated[bool, Form()] = False,
    below_minimum: Annotated[bool, Form()] = False,
) -> Response:
    root = visit.project.root

    def work() -> None:
        # Checked on every run of the job: a confirmation is for one version and one test set.
        if offer != _offer(judge_status(open_project(root), judge)):
            raise BadInput(
                "The judge or its test set changed after this was confirmed, so nothing was "
                f"spent. Run: {command('final', judge)}"
            )
        validation.final_test(str(root), judge, confirmed, below_minimum)

    destination = judge_page(visit.project.judge_name(judge), "final")
    visit.workspace.jobs.start(visit.project, Job("The final test", judge, work, destination))
    return go_to("/run")


@router.post("/abandon")
def abandon(visit: Visiting, judge: str) -> Response:
    abandon_final_test(visit.project, judge)
    visit.workspace.jobs.forget_stopped()
    visit.workspace.notice = "Released. The test set is sealed and unspent."
    return go_to(judge_page(judge, "final"))


def _offer(status: JudgeStatus) -> str:
    return digest(status.version.fingerprint, status.members.mode, status.members.test_set)


def _notice(project: ProjectFolder, judge: str, below_minimum: bool) -> str | None:
    version = current_version(project, judge)
    return spending_notice(project, judge, version, below_minimum=below_minimum)
