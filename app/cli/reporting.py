"""truerate report."""

from pathlib import Path
from typing import Annotated

import typer

from truerate.app.cli.shell import api_project, show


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
