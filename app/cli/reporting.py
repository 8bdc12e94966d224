"""truerate report and truerate sql."""

from pathlib import Path
from typing import Annotated

import typer

from truerate.app.cli.shell import answer, api_project, open_project, show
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
    show(api_project().report(judge, html=html, out=out, with_text=with_text))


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
