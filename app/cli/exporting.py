"""truerate export."""

from pathlib import Path
from typing import Annotated

import typer

from truerate.app.cli.shell import answer, open_project
from truerate.exchange import export_views
from truerate.wording import counted


def export(
    target: Annotated[
        Path, typer.Argument(metavar="PATH", help="A .duckdb file, or a folder for Parquet files.")
    ],
    with_text: Annotated[
        bool, typer.Option("--with-text", help="Include traces, critiques, reasons and prompts.")
    ] = False,
) -> None:
    """Copy every view to a DuckDB file or Parquet that stands alone, for dashboards."""
    rows = export_views(open_project(), target, with_text=with_text)
    text = "with trace text" if with_text else "with no trace text"
    answer(
        [f"Wrote {len(rows)} views ({counted(sum(rows.values()), 'row')}) to {target}, {text}."],
        {"path": str(target), "with_text": with_text, "rows": rows},
    )
