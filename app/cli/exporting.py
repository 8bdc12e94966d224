"""truerate export."""

from pathlib import Path
from typing import Annotated

import typer

from truerate.app.cli.shell import api_project, show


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
