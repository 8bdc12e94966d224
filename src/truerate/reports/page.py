"""The report as one web page that needs nothing else: no script, no font, no request."""

from dataclasses import dataclass
from importlib.resources import files

from truerate.estimates import Flagged, is_only_a_ceiling, show_flagged
from truerate.monitors import Alert, alerts_of, describe_window
from truerate.project_folder import ProjectFolder
from truerate.reports.plots import agreement_by_round
from truerate.reports.status import JudgeStatus
from truerate.reports.text_report import summary
from truerate.reports.trends import Trend, trends_of
from truerate.validation import Agreement, describe_change, describe_model, describe_outcome
from truerate.values import now
from truerate.wording import AGREES, CATCHES, describe_share, percent, span

MOST_ALERTS = 20
MOST_TRACES = 20


@dataclass(frozen=True)
class Section:
    status: JudgeStatus
    rounds_plot: str | None
    trends: list[Trend]
    alerts: list[Alert]
    flagged: list[Flagged]


def report_page(
    project: ProjectFolder, statuses: list[JudgeStatus], *, with_text: bool = False
) -> str:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    wording = (
        describe_change,
        describe_outcome,
        describe_model,
        describe_window,
        is_only_a_ceiling,
    )
    for function in (*wording, describe_share, percent, span, summary):
        environment.globals[function.__name__] = function
    template = (files(__package__) / "page.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        name=project.root.name,
        written_at=now(),
        sections=[_section(project, status, with_text) for status in statuses],
        with_text=with_text,
        catches=CATCHES,
        agrees=AGREES,
    )


def _section(project: ProjectFolder, status: JudgeStatus, with_text: bool) -> Section:
    measured: list[tuple[str, Agreement]] = [(f"Round {r.number}", r) for r in status.rounds]
    if test := status.validation.current_test:
        measured.append(("Final test", test))
    rounds = tuple((name, agreement.catches, agreement.agrees) for name, agreement in measured)
    shown = status.estimate if with_text else None
    return Section(
        status,
        agreement_by_round(rounds) if rounds else None,
        trends_of(project, status.judge),
        alerts_of(project, status.judge)[:MOST_ALERTS],
        show_flagged(project, shown, MOST_TRACES)[0] if shown else [],
    )
