"""truerate report and truerate sql."""

from pathlib import Path
from typing import Annotated

import typer

from truerate.app.cli.results import agreement_json
from truerate.app.cli.shell import answer, open_project
from truerate.app.cli.status import status_json
from truerate.arguments import named_once, only_with
from truerate.errors import BadInput
from truerate.files import write_text
from truerate.ignoring import keep_out_of_git
from truerate.reports import judge_status
from truerate.reports import text_report as reports
from truerate.store import run_user_query


def report(
    judge: Annotated[str | None, typer.Argument(metavar="[JUDGE]", help="Only this one.")] = None,
    html: Annotated[
        bool, typer.Option("--html", help="Write one web page with plots, to report.html.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the page here instead.")
    ] = None,
    with_text: Annotated[
        bool, typer.Option("--with-text", help="Put flagged traces and critiques in the page.")
    ] = False,
) -> None:
    """Show each round, then a summary to paste to your team."""
    # `report --html page.html` reads naturally, and no judge is named like a page.
    if html and judge and judge.endswith((".html", ".htm")):
        out, judge = named_once("page", Path(judge), out), None
    only_with("--html", html or out, with_text=with_text)
    if out and out.suffix not in (".html", ".htm"):
        raise BadInput(f"--out names a web page, such as report.html, not {out}.")
    project = open_project()
    names = [project.judge_name(judge)] if judge else list(project.settings.judges)
    statuses = [judge_status(project, name) for name in names]
    if html or out:
        from truerate.reports import report_page

        out = out or project.root / "report.html"
        if with_text:
            keep_out_of_git(out, project.root)
        write_text(out, report_page(project, statuses, with_text=with_text))
        answer([f"Wrote {out}"], {"path": str(out), "with_text": with_text})
        return
    judges = {
        one.judge: status_json(one)
        | {
            "rounds": [agreement_json(tuned) for tuned in one.rounds],
            "summary": "\n".join(map(str, reports.summary(one))),
        }
        for one in statuses
    }
    answer(
        ["\n\n".join("\n".join(map(str, reports.report(one))) for one in statuses)],
        {"judges": judges},
    )


def sql(
    query: Annotated[str, typer.Argument(help="DuckDB's SQL.")] = "SHOW TABLES",
) -> None:
    """Query the project's views. With no query, list them."""
    columns, rows = run_user_query(open_project().store, query)
    cells = [columns, *([_cell(value) for value in row] for row in rows)]
    widths = [min(max(len(row[i]) for row in cells), 40) for i in range(len(columns))]
    lines = (
        "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in cells
    )
    records = [dict(zip(columns, row, strict=True)) for row in rows]
    answer(lines, {"columns": columns, "rows": records})


def _cell(value: object) -> str:
    return "NULL" if value is None else str(value).replace("\n", "\\n")
