"""Where each judge stands."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from truerate.app.api.agreement_results import FinalTestResult, RoundResult
from truerate.app.api.any_failure import AnyFailure
from truerate.app.api.base import ProjectBase
from truerate.app.api.rate_results import AuditFindings, EstimateResult, HeadlineResult
from truerate.app.api.result import Advised, Result
from truerate.app.api.splits import LabelCounts
from truerate.arguments import named_once, only_with
from truerate.errors import BadInput, TruerateError
from truerate.files import write_text
from truerate.gitignore import keep_out_of_git
from truerate.labels import few_labels_warning
from truerate.monitors import Alert
from truerate.project_folder import ProjectFolder
from truerate.reports import (
    JudgeStatus,
    current_any_failure,
    describe_labels,
    describe_results,
    judge_status,
    summary,
    text_report,
)
from truerate.steps import Advice, Line, advise, indented, prefixed, step
from truerate.validation import State, describe_outcome, describe_source

_PAGES = (".html", ".htm")


class JudgeState(Advised):
    judge: str
    mode: str
    model: str | None
    fingerprint: str
    state: State
    # What has changed since a final test that is out of date.
    changed: tuple[str, ...]
    labels: LabelCounts
    headline: HeadlineResult | None
    # The latest of each.
    round: RoundResult | None
    final_test: FinalTestResult | None
    estimate: EstimateResult | None
    audit: AuditFindings | None
    # Those that are open, newest first.
    alerts: tuple[Alert, ...]

    @classmethod
    def from_status(cls, status: JudgeStatus, /, **more: Any) -> Self:
        test = status.validation.final_test
        return cls.read_from(
            status,
            mode=status.members.mode,
            model=status.version.name,
            fingerprint=status.version.fingerprint,
            state=status.validation.state,
            changed=status.validation.changed,
            labels=LabelCounts.of(status.members),
            headline=status.headline and HeadlineResult.of(status.headline),
            round=status.last_round and RoundResult.of(status.last_round),
            final_test=test and FinalTestResult.of(test),
            estimate=status.estimate and EstimateResult.of(status.estimate),
            audit=status.audit and AuditFindings.of(status.audit, test),
            **more,
        ).described(_describe(status))


class Surveyed(Result):
    # Judge -> why its files do not work. One such judge does not hide the others.
    broken: dict[str, Advice] = Field(exclude_if=lambda broken: not broken)


class Status(Surveyed):
    judges: dict[str, JudgeState]
    # None until an audit of every failure mode has enough labels.
    any_failure: AnyFailure | None


class JudgeReport(JudgeState):
    rounds: tuple[RoundResult, ...]
    # Text to paste to a team.
    summary: str


class Report(Surveyed):
    judges: dict[str, JudgeReport]


class ReportPage(Result):
    path: Path
    with_text: bool


class ReportMethods(ProjectBase):
    def status(self, judge: str | None = None) -> Status:
        """Where each judge stands, and its one next step."""
        project = self._open()
        statuses, broken = _statuses(project, judge)
        audited = None if judge else current_any_failure(project)
        any_failure = AnyFailure.of_audit(project, audited) if audited else None
        judges = {one.judge: JudgeState.from_status(one) for one in statuses}
        no_judge = advise(
            "The project has no judge.",
            step("init", mode="ID", definition="TEXT", model="MODEL").to("add one"),
        )
        lines = _in_turn(judges.values(), broken) if judges else [no_judge]
        return Status(judges=judges, broken=broken, any_failure=any_failure).described(
            [*lines, *(("", *any_failure.lines) if any_failure else ())]
        )

    def report(
        self,
        judge: str | None = None,
        *,
        html: bool = False,
        out: str | Path | None = None,
        with_text: bool = False,
    ) -> Report | ReportPage:
        """Each round, then a summary to paste to your team.

        `html` writes one web page with plots, to report.html or to `out`. `with_text` puts
        flagged traces and critiques in the page.
        """
        page = None if out is None else Path(out)
        # `report --html page.html` reads naturally, and no judge is named like a page.
        if html and judge and judge.endswith(_PAGES):
            page, judge = named_once("page", Path(judge), page), None
        only_with("--html", html or page, with_text=with_text)
        if page and page.suffix not in _PAGES:
            raise BadInput(f"--out names a web page, such as report.html, not {page}.")
        project = self._open()
        if not (html or page):
            statuses, broken = _statuses(project, judge)
            judges = {one.judge: _report(one) for one in statuses}
            return Report(judges=judges, broken=broken).described(_in_turn(judges.values(), broken))
        from truerate.reports import report_page

        names, page = _names(project, judge), page or project.root / "report.html"
        if with_text:
            keep_out_of_git(page, project.root)
        write_text(page, report_page(project, names, with_text=with_text))
        return ReportPage(path=page, with_text=with_text).described([f"Wrote {page}"])


def _names(project: ProjectFolder, judge: str | None) -> list[str]:
    return [project.judge_name(judge)] if judge else list(project.settings.judges)


def _statuses(
    project: ProjectFolder, judge: str | None
) -> tuple[list[JudgeStatus], dict[str, Advice]]:
    statuses, errors = [], {}
    for name in _names(project, judge):
        try:
            statuses.append(judge_status(project, name))
        except TruerateError as error:
            errors[name] = error
    if errors and not statuses:
        raise next(iter(errors.values()))
    return statuses, {name: error.advice for name, error in errors.items()}


def _describe(status: JudgeStatus) -> Iterator[Line]:
    state = describe_outcome(status.validation.state, status.validation.final_test)
    yield f"{status.judge}: {state}"
    yield f"  {describe_source(status.version)}"
    yield f"  Labels of {status.members.mode}"
    yield from indented(indented(describe_labels(status.members)))
    if status.members.all and (warning := few_labels_warning(status.members)):
        yield f"    {warning}"
    yield from indented(describe_results(status))
    yield prefixed("  Next: ", status.next_step)


def _report(status: JudgeStatus) -> JudgeReport:
    return JudgeReport.from_status(
        status,
        rounds=[RoundResult.of(tuned) for tuned in status.rounds],
        summary="\n".join(map(str, summary(status))),
    ).described(text_report.report(status))


def _in_turn(results: Iterable[Result], broken: dict[str, Advice]) -> Iterator[Line]:
    for place, result in enumerate(results):
        if place:
            yield ""
        yield from result.lines
    for judge, why in broken.items():
        yield from ("", prefixed(f"{judge} cannot run: ", why))
