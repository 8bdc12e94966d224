"""The report as one web page that needs nothing else: no script, no font, no request."""

from dataclasses import dataclass
from importlib.resources import files

from truerate import wording
from truerate.estimates import (
    Flagged,
    FlaggedList,
    RateDifference,
    SliceTable,
    describe_difference,
    differences_of,
    newest_slices,
    short_name,
    side_names,
    slice_findings,
    slice_notes,
    slice_title,
)
from truerate.monitors import Alert, alerts_of, describe_window
from truerate.project_folder import ProjectFolder
from truerate.reports.any_failure import any_failure_row
from truerate.reports.audit_descriptions import describe_audit
from truerate.reports.difference_plots import difference_plot
from truerate.reports.judge_rows import JudgeRow, leading_concerns, rows_of, side_cell, slice_cell
from truerate.reports.plots import agreement_by_cut_off, agreement_by_round
from truerate.reports.side_by_side import judge_table
from truerate.reports.slice_plots import rate_by_slice
from truerate.reports.status import JudgeStatus
from truerate.reports.text_report import summary
from truerate.reports.trends import Trend, trends_of
from truerate.reports.weekly_queue import WeeklyQueue, weekly_queues
from truerate.steps import Line, as_command
from truerate.validation import (
    HOW_RANKED,
    HOW_RESCORED,
    Agreement,
    Round,
    describe_change,
    describe_model,
    describe_outcome,
    next_move,
    rounds_as_of_today,
)
from truerate.values import now

MOST_ALERTS = 20
MOST_DIFFERENCES = 5
MOST_TRACES = 20
_WORDING = (
    *(as_command, describe_audit, describe_change, describe_model, describe_outcome),
    *(describe_window, leading_concerns, summary),
    *(rate_by_slice, short_name, slice_cell, slice_findings, slice_title),
    *(describe_difference, difference_plot, side_cell, side_names),
)


@dataclass(frozen=True)
class Section:
    row: JudgeRow
    # Against today's labels.
    rounds: list[Round]
    rounds_plot: str | None
    cut_offs_plot: str | None
    trends: list[Trend]
    weekly: list[WeeklyQueue]
    # Each with its notes.
    slices: list[tuple[SliceTable, list[Line]]]
    differences: list[RateDifference]
    alerts: list[Alert]
    flagged: list[Flagged]


def report_page(project: ProjectFolder, judges: list[str], *, with_text: bool = False) -> str:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.globals |= {one.__name__: one for one in _WORDING}
    template = (files(__package__) / "page.html").read_text(encoding="utf-8")
    rows = rows_of(project, judges)
    modes = dict.fromkeys(project.judge(judge).mode for judge in judges[1:] and judges)
    return environment.from_string(template).render(
        name=project.root.name,
        written_at=now(),
        rows=rows,
        any_failure=any_failure_row(project) if judges[1:] else None,
        tables=[table for mode in modes if (table := judge_table(project, mode)).ranking],
        sections=[_section(project, row, row.status, with_text) for row in rows if row.status],
        with_text=with_text,
        wording=wording,
        how_ranked=HOW_RANKED,
        how_rescored=HOW_RESCORED,
    )


def _section(
    project: ProjectFolder, row: JudgeRow, status: JudgeStatus, with_text: bool
) -> Section:
    rounds = rounds_as_of_today(project, status.rounds)
    measured: list[tuple[str, Agreement]] = [(f"Round {one.number}", one) for one in rounds]
    if test := status.validation.current_test:
        measured.append(("Final test", test))
    points = tuple((name, agreement.catches, agreement.agrees) for name, agreement in measured)
    cut_offs = (
        next_move(project, rounds[-1]).cut_offs if rounds and status.version.cut_off else None
    )
    shown = status.estimate if with_text else None
    return Section(
        row,
        rounds,
        agreement_by_round(points) if points else None,
        agreement_by_cut_off(cut_offs) if cut_offs else None,
        trends_of(project, status.judge),
        weekly_queues(project, status.judge),
        [(one, [*slice_notes(project, one)]) for one in newest_slices(project, status.judge)],
        differences_of(project, status.judge, MOST_DIFFERENCES),
        alerts_of(project, status.judge)[:MOST_ALERTS],
        FlaggedList(project, shown).show(MOST_TRACES) if shown else [],
    )
