"""The commands that show, copy or erase what a project holds."""

from pathlib import Path
from typing import Annotated

import typer

from truerate.app.cli.options import OnlyJudge
from truerate.app.cli.shell import api_project, show


def report(
    judge: OnlyJudge = None,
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
    show(api_project().sql(query))


def forget(
    trace_ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Traces to forget.")
    ] = None,
    older_than: Annotated[
        int | None,
        typer.Option(metavar="DAYS", min=0, max=36_500, help="Every trace older than this."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    lose_validation: Annotated[
        bool,
        typer.Option(
            "--lose-validation", help="With --older-than: also traces that a validated judge needs."
        ),
    ] = False,
) -> None:
    """Erase traces' text, and all that was said of them. Labels, verdicts and counts stay."""
    forgotten = api_project().forget(
        trace_ids, older_than=older_than, yes=yes, lose_validation=lose_validation
    )
    show(forgotten)


def export(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A .duckdb file, or a folder for Parquet files.")
    ],
    with_text: Annotated[
        bool, typer.Option("--with-text", help="Include traces, critiques, reasons and prompts.")
    ] = False,
) -> None:
    """Copy every view to a DuckDB file or Parquet that stands alone, for dashboards."""
    show(api_project().export(path, with_text=with_text))
